"""Turn a model's scores into records. Free of torch."""

import math
from collections.abc import Sequence

import numpy as np

from hf_slu.core.record import Record, SlotType
from hf_slu.text.features import Utterance

from .bio import tags_to_chunks
from .calibration import DEFAULT_SCOPE_THRESHOLD, Calibration, is_out_of_scope
from .lattice import Lattice

RANKED_INTENTS = 5
_MIN_GROUP = 10  # rows; fewer do not repay the fixed cost of decoding them apart


class Decoder:
    """Without `transitions`, each word takes its best tag."""

    def __init__(
        self,
        intents: Sequence[str],
        slot_types: Sequence[SlotType],
        transitions: np.ndarray | None,
        calibration: Calibration = Calibration(),  # noqa: B008
    ) -> None:
        self.intents = intents
        self.slot_types = slot_types
        self.lattice = Lattice(np.zeros((2 * len(slot_types) + 1,) * 2) if transitions is None else transitions)
        self.calibration = calibration
        self.out_of_scope = [index for index, intent in enumerate(intents) if is_out_of_scope(intent)]

    def records(
        self,
        rows: Sequence[Utterance],
        logits: np.ndarray,
        intent_logits: np.ndarray,
        closeness: np.ndarray,
        scope_threshold: float = DEFAULT_SCOPE_THRESHOLD,
    ) -> list[Record]:
        """Decode rows that come longest first."""
        shares, scope = self.calibration.intents(intent_logits), self.calibration.scope(closeness)
        if self.out_of_scope:
            scope *= 1 - shares[:, self.out_of_scope].sum(1)
        order = (-shares).argsort(1, kind="stable")[:, :RANKED_INTENTS]
        confidences = _rounded(shares[np.arange(len(rows))[:, None], order])
        names = self.intents
        records: list[Record] = [
            {
                "text": row.text,
                "intent": names[indices[0]] if names else None,
                "slots": [],
                "confidence": ranked[0] if names else 0.0,
                "intent_ranking": [
                    {"intent": names[index], "confidence": share} for index, share in zip(indices, ranked, strict=False)
                ],
                "in_scope": score >= scope_threshold,
                "scope_score": score,
            }
            for row, indices, ranked, score in zip(rows, order.tolist(), confidences, _rounded(scope), strict=False)
        ]
        if self.slot_types:
            for group in _by_intent(order):
                self._add_slots([records[at] for at in group], [rows[at] for at in group], logits.take(group, 0))
        return records

    def _add_slots(self, records: list[Record], rows: Sequence[Utterance], logits: np.ndarray) -> None:
        found = self.lattice.decode(logits, [len(row.spans) for row in rows])
        slot_types, calibrated = self.slot_types, self.calibration.slot
        for record, row, path, at, going_on, ending in zip(records, rows, *found, strict=False):
            text, spans = row.text, row.spans
            for index, first, last in tags_to_chunks(path):
                slot = slot_types[index].at(text, spans[first][0], spans[last][1])
                within = math.prod(going_on[first:last]) if last > first else 1
                slot["confidence"] = round(calibrated(at[first] * within * ending[last]), 4)
                record["slots"].append(slot)


def _by_intent(order: np.ndarray) -> list[list[int]]:
    """Rows of one intent need few slots between them, and decoding costs the square of that number."""
    if len(order) <= _MIN_GROUP or not order.size:
        return [list(range(len(order)))]
    intents = order[:, 0]
    keys = np.where(np.bincount(intents)[intents] >= _MIN_GROUP, intents, -1)
    return [(keys == key).nonzero()[0].tolist() for key in set(keys.tolist())]


def _rounded(values: np.ndarray) -> list:
    return (np.rint(values * 1e4) / 1e4).tolist()  # several times quicker than `round` on a short array


def empty_record(text: str) -> Record:
    return {
        "text": text,
        "intent": None,
        "slots": [],
        "confidence": 0.0,
        "intent_ranking": [],
        "in_scope": False,
        "scope_score": 0.0,
    }
