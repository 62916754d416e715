"""Reduce a user's lexicon to what a model can use and may store."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from hf_slu.core.messages import counted
from hf_slu.core.record import Record, has_slot_labels, real_rows

from .lexicon import ANY_SLOT, Lexicon, hidden_synonym, synonym_key
from .patterns import check_speed, find_matches
from .privacy import has_private_data, is_hidden

_MIN_PRECISION = 0.5  # of a regex on the labeled rows; below it, a match speaks against the slot


def fit_lexicon(
    lexicon: Lexicon, rows: Sequence[Record], known_slots: Collection[str] = ()
) -> tuple[Lexicon, list[str]]:
    """Return the entries for the slots of `rows` and for `known_slots`, and a remark on each that is left out.

    A slot's list gains the synonyms of its values, so that they are learned and matched like any other.
    """
    rows, fitted, remarks = real_rows(rows), Lexicon(), []
    labeled: dict[str, set[str]] = defaultdict(set, {name: set() for name in known_slots})
    for slot in (slot for row in rows for slot in row["slots"]):
        labeled[slot["slot"]].add(slot["value"])
    for kind, entries in (("value list", lexicon.values), ("regex", lexicon.patterns)):
        unused = (name for name in entries if name not in labeled)
        remarks += [f"the {kind} {name!r} is not used, as no utterance marks a slot of that name" for name in unused]
    for name in sorted(labeled):
        values = _with_synonyms(lexicon, name, labeled[name])
        if public := [value for value in values if not has_private_data(value)]:
            fitted.values[name] = public
        if private := len(values) - len(public):
            remarks.append(f"long numbers and addresses are not stored: {counted(private, 'value')} of {name!r}")
        for pattern in lexicon.patterns.get(name, ()):
            check_speed(name, pattern)
            if _precision(name, pattern, rows) >= _MIN_PRECISION or not labeled[name]:
                fitted.patterns.setdefault(name, []).append(pattern)
            else:
                remarks.append(f"the regex {pattern!r:.80} is not used, as it mostly matches what is no {name!r}")
    for name, synonyms in lexicon.synonyms.items():
        if name in labeled or (name == ANY_SLOT and labeled):
            fitted.synonyms[name] = {_storable(synonym): meaning for synonym, meaning in synonyms.items()}
    return fitted, remarks


def _with_synonyms(lexicon: Lexicon, slot: str, labeled: Collection[str]) -> list[str]:
    listed, synonyms = lexicon.values.get(slot, []), list(lexicon.synonyms.get(slot, ()))
    if shared := lexicon.synonyms.get(ANY_SLOT):
        meanings = {lexicon.canonical(slot, value) for value in (*labeled, *listed)}
        synonyms += [synonym for synonym, meaning in shared.items() if meaning in meanings]
    keys = set(map(synonym_key, listed)) if synonyms else set()
    return list(
        dict.fromkeys(listed + [one for one in synonyms if synonym_key(one) not in keys and not is_hidden(one)])
    )


def _storable(synonym: str) -> str:
    return hidden_synonym(synonym) if has_private_data(synonym) and not is_hidden(synonym) else synonym


def _precision(slot: str, pattern: str, rows: Sequence[Record]) -> float:
    """The share of the pattern's matches that lie within a slot of that name."""
    right = [
        any(one["slot"] == slot and one["start"] <= start and end <= one["end"] for one in row["slots"])
        for row in rows
        if has_slot_labels(row)
        for start, end in find_matches(pattern, row["text"])
    ]
    return sum(right) / len(right) if right else 1
