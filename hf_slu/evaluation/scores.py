"""The package's scores, in percent."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record, SlotType

MAIN_SCORES = ("slot_f1", "intent_accuracy", "exact_match")


class Parse(NamedTuple):
    """What is compared of one utterance, be it a record or a row of tags."""

    intent: Hashable | None
    spans: frozenset[Hashable]

    @classmethod
    def of(cls, record: Record) -> "Parse":
        spans = ((SlotType.of(slot), slot["start"], slot["end"]) for slot in record.get("slots") or [])
        return cls(record.get("intent"), frozenset(spans))


def score(predictions: Iterable[Record], references: Iterable[Record]) -> dict[str, float]:
    """Score records. A slot is right when its name, role, group and both offsets are."""
    return score_parses([Parse.of(row) for row in predictions], [Parse.of(row) for row in references])


def score_parses(predictions: Sequence[Parse], references: Sequence[Parse]) -> dict[str, float]:
    """Return the scores that the references have labels for.

    References with intents and no slot at all say nothing about slots, so those are not scored.
    """
    if not references or len(predictions) != len(references):
        raise SLUError(f"Cannot score {len(predictions)} predictions against {len(references)} references.")
    pairs = list(zip(predictions, references, strict=True))
    intents = [(got.intent, want.intent) for got, want in pairs if want.intent is not None]
    has_slots = not intents or any(want.spans for want in references)
    exact = sum(is_exact(got, want, has_slots) for got, want in pairs)
    return {
        **(_slot_scores(pairs) if has_slots else {}),
        **(_intent_scores(intents) if intents else {}),
        "exact_match": _percent(exact, len(pairs)),
    }


def is_exact(got: Parse, want: Parse, has_slots: bool) -> bool:
    return want.intent in (None, got.intent) and (not has_slots or got.spans == want.spans)


def _slot_scores(pairs: Sequence[tuple[Parse, Parse]]) -> dict[str, float]:
    hits = sum(len(got.spans & want.spans) for got, want in pairs)
    predicted = sum(len(got.spans) for got, _ in pairs)
    expected = sum(len(want.spans) for _, want in pairs)
    return {
        "slot_precision": _percent(hits, predicted),
        "slot_recall": _percent(hits, expected),
        "slot_f1": _percent(2 * hits, predicted + expected),
    }


def _intent_scores(pairs: Sequence[tuple[Hashable, Hashable]]) -> dict[str, float]:
    """Accuracy, and F1 averaged over the intents that occur on either side."""
    hits = Counter(want for got, want in pairs if got == want)
    mentions = Counter(intent for pair in pairs for intent in pair if intent is not None)
    f1_sum = sum(2 * hits[intent] / count for intent, count in mentions.items())
    return {"intent_accuracy": _percent(hits.total(), len(pairs)), "intent_f1": _percent(f1_sum, len(mentions))}


def _percent(part: float, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
