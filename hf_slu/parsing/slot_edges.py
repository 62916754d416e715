"""Move a predicted slot's edges to where a user would put them.

A tagger decides word by word, and has often seen no sign, separator or mark like the one before it.
"""

from collections.abc import Iterator

from hf_slu.core.record import Slot, SlotType
from hf_slu.text.edges import EdgeRules
from hf_slu.text.lexicon import Lexicon
from hf_slu.text.marks import closing_shape, opening_shape, split_marks
from hf_slu.text.patterns import find_matches
from hf_slu.text.wholes import DIVISIBLE_KINDS, Whole, find_wholes, may_cut_whole
from hf_slu.text.words import Span, is_punctuation, split_words

_MOST_MARKS = 3  # at one edge, as in C++


def mend_edges(text: str, slots: list[Slot], rules: EdgeRules, lexicon: Lexicon) -> list[Slot]:
    """`slots` are in order and apart, and so is the result."""
    if rules.patterned_slots:
        slots = [part for slot in slots for part in _by_pattern(text, slot, rules, lexicon)]
    if any(may_cut_whole(text, slot["start"]) or may_cut_whole(text, slot["end"]) for slot in slots):
        for whole in _uncut_wholes(text, rules):
            slots = _around_whole(text, slots, whole)
    for at, slot in enumerate(slots):
        if shapes := rules.marks.get(slot["slot"]):
            room = slots[at - 1]["end"] if at else 0, slots[at + 1]["start"] if slots[at + 1 :] else len(text)
            slots[at] = _with_marks(text, slot, shapes, room)
    return slots


def _moved(text: str, slot: Slot, start: int, end: int) -> Slot:
    return {**slot, "start": start, "end": end, "value": text[start:end]}


def _by_pattern(text: str, slot: Slot, rules: EdgeRules, lexicon: Lexicon) -> list[Slot]:
    """Where all labeled values match a regex, a span that holds such matches is these and nothing else."""
    patterns = lexicon.patterns.get(slot["slot"], ()) if slot["slot"] in rules.patterned_slots else ()
    matches = [find_matches(pattern, slot["value"]) for pattern in patterns]
    best = max(matches, key=lambda spans: sum(end - start for start, end in spans), default=[])
    return [_moved(text, slot, slot["start"] + start, slot["start"] + end) for start, end in best] or [slot]


def _uncut_wholes(text: str, rules: EdgeRules) -> list[Whole]:
    """Return the divisible wholes, and then the others, of which those that overlap are joined."""
    divisible: list[Whole] = []
    joined: list[Whole] = []
    for whole in find_wholes(text):
        if whole.kind in rules.cut_kinds:
            continue
        if whole.kind in DIVISIBLE_KINDS:
            divisible.append(whole)
        elif joined and whole.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(whole.end, joined[-1].end))
        else:
            joined.append(whole)
    return divisible + joined


def _around_whole(text: str, slots: list[Slot], whole: Whole) -> list[Slot]:
    """Give all of the whole to the slot that has the best claim, and join that slot's parts."""
    touching = [slot for slot in slots if slot["start"] < whole.end and whole.start < slot["end"]]
    if not touching or (whole.kind in DIVISIBLE_KINDS and len(set(map(SlotType.of, touching))) > 1):
        return slots

    def claim(slot: Slot) -> float:
        return (min(slot["end"], whole.end) - max(slot["start"], whole.start)) * slot["confidence"]

    winner = max(touching, key=claim)
    parts = [slot for slot in touching if SlotType.of(slot) == SlotType.of(winner)]
    start, end = min(parts[0]["start"], whole.start), max(parts[-1]["end"], whole.end)
    before = [rest for slot in slots for rest in _within(text, slot, 0, start)]
    after = [rest for slot in slots for rest in _within(text, slot, end, len(text))]
    return [*before, _moved(text, winner, start, end), *after]


def _within(text: str, slot: Slot, start: int, end: int) -> Iterator[Slot]:
    """Yield what is left of the slot between two offsets, if that has any words."""
    if start <= slot["start"] and slot["end"] <= end:
        yield slot
        return
    start, end = max(start, slot["start"]), min(end, slot["end"])
    if words := [span for span in split_words(text[start:end]) if not is_punctuation(text[start + span[0]])]:
        yield _moved(text, slot, start + words[0][0], start + words[-1][1])


def _with_marks(text: str, slot: Slot, shapes: list[str], room: Span) -> Slot:
    """Take in the attached marks that values of this slot are known to have."""
    opening, words, closing = split_marks(slot["value"])
    first, stop = slot["start"] + len(opening), slot["end"] - len(closing)
    start, end = slot["start"], slot["end"]
    for count in range(1, _MOST_MARKS + 1):
        left, right = first - count, stop + count
        if room[0] <= left < start and opening_shape(text[left:first], words) in shapes and _is_edge(text, left - 1):
            start = left
        if end < right <= room[1] and closing_shape(words, text[stop:right]) in shapes and _is_edge(text, right):
            end = right
    return _moved(text, slot, start, end)


def _is_edge(text: str, position: int) -> bool:
    """A mark between two words joins them, and belongs to neither."""
    character = text[position : position + 1]
    return not (character.isascii() and character.isalnum())
