"""The package's scores, in percent."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record, has_slot_labels, slot_places
from hf_slu.core.schema import is_out_of_scope

MAIN_SCORES = ("slot_f1", "intent_accuracy", "exact_match")


class Parse(NamedTuple):
    """What is compared of one utterance, be it a record or a row of tags. None stands for what is not labeled."""

    intent: Hashable | None
    spans: frozenset[Hashable] | None
    in_scope: bool = True

    @classmethod
    def of(cls, record: Record) -> "Parse":
        intent, spans = record.get("intent"), slot_places(record) if has_slot_labels(record) else None
        return cls(intent, spans, record.get("in_scope", True) and not is_out_of_scope(intent))

    @classmethod
    def of_reference(cls, record: Record) -> "Parse":
        """Only its intent says whether a reference is in scope, even if it is a corrected prediction."""
        return cls.of({**record, "in_scope": True})


Pair = tuple[Parse, Parse]  # a prediction and its reference


def score(predictions: Iterable[Record], references: Iterable[Record]) -> dict[str, float]:
    """Score records. A slot is right when its name, role, group and both offsets are."""
    return score_pairs(pair_up(list(map(Parse.of, predictions)), list(map(Parse.of_reference, references))))


def pair_up(predictions: Sequence[Parse], references: Sequence[Parse]) -> list[Pair]:
    """References with intents and no slot at all say nothing about slots."""
    if not references or len(predictions) != len(references):
        raise SLUError(f"Cannot score {len(predictions)} predictions against {len(references)} references.")
    if any(want.intent is not None for want in references) and not any(want.spans for want in references):
        references = [want._replace(spans=None) for want in references]
    return list(zip(predictions, references, strict=True))


def score_pairs(pairs: Sequence[Pair]) -> dict[str, float]:
    """Return the scores that the references have labels for. Only `accuracy_with_scope` looks at flags."""
    inside = [(got, want) for got, want in pairs if want.in_scope]
    scores: dict[str, float] = {}
    if spans := [(got.spans or frozenset(), want.spans) for got, want in inside if want.spans is not None]:
        scores |= _slot_scores(spans)
    if intents := [(got.intent, want.intent) for got, want in inside if want.intent is not None]:
        scores |= _intent_scores(intents)
    if inside:
        scores["exact_match"] = _percent(sum(is_exact(*pair) for pair in inside), len(inside))
    if len(inside) < len(pairs):
        scores["accuracy_with_scope"] = _percent(sum(is_right_with_scope(*pair) for pair in pairs), len(pairs))
    return scores


def is_exact(got: Parse, want: Parse) -> bool:
    return want.intent in (None, got.intent) and want.spans in (None, got.spans)


def is_right_with_scope(got: Parse, want: Parse) -> bool:
    """A row out of scope must be flagged. Any other must not be, and needs its intent."""
    return got.in_scope and want.intent in (None, got.intent) if want.in_scope else not got.in_scope


def _slot_scores(pairs: Sequence[tuple[frozenset[Hashable], frozenset[Hashable]]]) -> dict[str, float]:
    hits = sum(len(got & want) for got, want in pairs)
    predicted, expected = (sum(map(len, side)) for side in zip(*pairs, strict=True))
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
