"""Turn a batch's scores into records."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hf_slu.core.nesting import with_tree
from hf_slu.core.record import RankedIntent, Record, SlotType
from hf_slu.core.schema import Schema
from hf_slu.text.features import Featurizer, Utterance
from hf_slu.text.fingerprints import public_fingerprint

from .calibration import DEFAULT_SCOPE_THRESHOLD, Calibration, rounded
from .calls import CallBuilder
from .intents import IntentCoder
from .matcher import Matcher
from .near_misses import Canonicalizer
from .schema_guide import SchemaGuide
from .slot_edges import mend_edges
from .slots import SlotCoder

_MIN_GROUP = 10  # rows; fewer do not repay the fixed cost of decoding them apart
_MOST_WORDS_AROUND_ANSWER = 4  # as in "let's make it 7"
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
        self.guide = SchemaGuide(featurizer.declared, self.slots) if featurizer.declared else None
        self.add_calls = CallBuilder(featurizer.declared) if featurizer.declared else None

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
            intents = self.intents.chosen(ranking, row.text)
            records.append(
                {
                    "text": row.text,
                    "intent": intents[0]["intent"] if intents else None,
                    "intents": intents,
                    "slots": [],
                    "confidence": intents[0]["confidence"] if intents else _confidence_in_none(ranking),
                    "intent_ranking": ranking,
                    "in_scope": score >= scope_threshold,
                    "scope_score": score,
                }
            )
            if row.context:
                records[-1]["context"] = row.context
        nothing_missed: dict[int, float] = {}
        for group in _by_intent(records) if self.schema.slot_types else ():
            own = [records[at] for at in group], [rows[at] for at in group], slot_logits.take(group, 0)
            nothing_missed.update(zip(group, self._add_slots(*own), strict=False))
        for at, (record, row) in enumerate(zip(records, rows, strict=False)):
            if row.context or self.intents.may_be_none:
                record["scope_score"] = max(record["scope_score"], self._as_bare_answer(record, row))
                record["in_scope"] = record["scope_score"] >= scope_threshold
            if self.add_calls:
                self.add_calls(record, nothing_missed.get(at, 1))
        return records

    def _add_slots(self, records: list[Record], rows: Sequence[Utterance], logits: np.ndarray) -> list[float]:
        """For a model that makes calls, return each row's probability of having no further slot."""
        lexicon, rules = self.featurizer.lexicon, self.featurizer.edge_rules
        for at, row in enumerate(rows) if self.matcher or self.guide else ():
            matches = list(self.matcher.find(row.text)) if self.matcher else []
            if self.guide:
                matches += self.guide.matches(row.text)
                logits[at] = self.guide.restrict(logits[at], records[at])
            if matches:
                logits[at] = self.slots.favor(logits[at], row, matches)
        found, rest = self.slots.decode_with_rest(rows, logits) if self.guide else (self.slots.decode(rows, logits), [])
        for record, slots in zip(records, found, strict=False):
            record["slots"] = mend_edges(record["text"], slots, rules, lexicon)
        if self.slots.depth:
            trees = self.slots.decode_within(rows, logits, [record["slots"] for record in records])
            for record, nodes in zip(records, trees, strict=True):
                record.update(with_tree(record, nodes))
        if self.canonical:
            for slot in (slot for record in records for slot in record["slots"]):
                if canonical := self.canonical(slot["slot"], slot["value"]):
                    slot["canonical"] = canonical
        return rest

    def _as_bare_answer(self, record: Record, row: Utterance) -> float:
        """A text that is little more than a value that was asked for is in scope, though it is like no row."""
        asked = (row.context or {}).get("asked", ())
        takes_any = self.intents.may_be_none and not record["intents"]
        answers = [
            one for one in record["slots"] if takes_any or one["slot"] in asked or str(SlotType.of(one)) in asked
        ]
        others = sum(
            not any(one["start"] < end and start < one["end"] for one in record["slots"]) for start, end in row.spans
        )
        if not answers or others > _MOST_WORDS_AROUND_ANSWER:
            return 0.0
        return round(0.5 + max(one["confidence"] for one in answers) / 2, 4)


def _confidence_in_none(ranking: Sequence[RankedIntent]) -> float:
    return round(1 - ranking[0]["confidence"], 4) if ranking else 0.0


def _by_intent(records: Sequence[Record]) -> list[list[int]]:
    """Rows of one intent need few slots between them, and decoding costs the square of that number."""
    groups = defaultdict(list)
    for at, record in enumerate(records):
        groups[record["intent"]].append(at)
    small = sorted(at for group in groups.values() if len(group) < _MIN_GROUP for at in group)
    return [group for group in groups.values() if len(group) >= _MIN_GROUP] + [small] * bool(small)
