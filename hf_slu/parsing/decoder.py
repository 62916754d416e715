"""Turn a batch's scores into records."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hf_slu.core.record import Record
from hf_slu.core.schema import Schema
from hf_slu.text.features import Featurizer, Utterance
from hf_slu.text.fingerprints import public_fingerprint

from .calibration import DEFAULT_SCOPE_THRESHOLD, Calibration, rounded
from .intents import IntentCoder
from .matcher import Matcher
from .near_misses import Canonicalizer
from .slot_edges import mend_edges
from .slots import SlotCoder

_MIN_GROUP = 10  # rows; fewer do not repay the fixed cost of decoding them apart
_LABELED_SCOPE_SCORE = 0.99  # the least that the text of a labeled row gets


class Decoder:
    def __init__(
        self,
        schema: Schema,
        featurizer: Featurizer,
        transitions: np.ndarray | None,
        calibration: Calibration = Calibration(),  # noqa: B008
    ) -> None:
        self.schema, self.featurizer, self.calibration = schema, featurizer, calibration
        self.intents, self.slots = IntentCoder(schema, calibration), SlotCoder(schema, transitions, calibration)
        lexicon = featurizer.lexicon
        self.matcher = Matcher(lexicon) if lexicon.values or lexicon.patterns else None
        self.canonical = Canonicalizer(featurizer) if lexicon.values or lexicon.synonyms else None

    def records(
        self,
        rows: Sequence[Utterance],
        slot_logits: np.ndarray,
        intent_logits: np.ndarray,
        closeness: np.ndarray,
        scope_threshold: float = DEFAULT_SCOPE_THRESHOLD,
    ) -> list[Record]:
        """Decode rows that come longest first."""
        rankings, on_topic = self.intents.decode(intent_logits)
        records: list[Record] = []
        for row, ranking, score in zip(
            rows, rankings, rounded(self.calibration.scope(closeness) * on_topic), strict=False
        ):
            if score < _LABELED_SCOPE_SCORE and public_fingerprint(row.text) in self.featurizer.labeled_texts:
                score = _LABELED_SCOPE_SCORE
            records.append(
                {
                    "text": row.text,
                    "intent": ranking[0]["intent"] if ranking else None,
                    "slots": [],
                    "confidence": ranking[0]["confidence"] if ranking else 0.0,
                    "intent_ranking": ranking,
                    "in_scope": score >= scope_threshold,
                    "scope_score": score,
                }
            )
        if self.schema.slot_types:
            for group in _by_intent(records):
                self._add_slots([records[at] for at in group], [rows[at] for at in group], slot_logits.take(group, 0))
        return records

    def _add_slots(self, records: list[Record], rows: Sequence[Utterance], logits: np.ndarray) -> None:
        lexicon, rules = self.featurizer.lexicon, self.featurizer.edge_rules
        if self.matcher:
            for at, row in enumerate(rows):
                if matches := list(self.matcher.find(row.text)):
                    logits[at] = self.slots.favor(logits[at], row, matches)
        for record, slots in zip(records, self.slots.decode(rows, logits), strict=False):
            record["slots"] = mend_edges(record["text"], slots, rules, lexicon)
            for slot in record["slots"]:
                if self.canonical and (canonical := self.canonical(slot["slot"], slot["value"])):
                    slot["canonical"] = canonical


def _by_intent(records: Sequence[Record]) -> list[list[int]]:
    """Rows of one intent need few slots between them, and decoding costs the square of that number."""
    groups = defaultdict(list)
    for at, record in enumerate(records):
        groups[record["intent"]].append(at)
    small = sorted(at for group in groups.values() if len(group) < _MIN_GROUP for at in group)
    return [group for group in groups.values() if len(group) >= _MIN_GROUP] + [small] * bool(small)
