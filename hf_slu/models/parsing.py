"""Text in, records out, around any function that scores a batch. Free of torch."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from .features import Featurizer, Utterance
from .lattice import Lattice
from .lexicon import Matcher
from .schema import RankedIntent, Record, SlotType
from .tagging import tags_to_chunks

Scorer = Callable[[dict[str, np.ndarray]], Sequence[np.ndarray]]

RANKED_INTENTS = 5
_WINDOW = 2048  # texts held at a time: enough for batches of nearly equal length
_LEXICON_BONUS = 3.0  # nats a word: it settles a doubt, and does not overturn a clear context


class Decoder:
    """Turns a model's scores into records. Without `transitions`, each word takes its best tag."""

    def __init__(self, intents: Sequence[str], slot_types: Sequence[SlotType], transitions: np.ndarray | None) -> None:
        self.intents = intents
        self.slot_types = slot_types
        self.lattice = Lattice(np.zeros((2 * len(slot_types) + 1,) * 2) if transitions is None else transitions)
        self.constrained = transitions is not None

    def tags(self, logits: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return the best tags of rows that come longest first."""
        return self.lattice.best_paths(logits, lengths) if self.constrained else logits.argmax(2)

    def records(self, rows: Sequence[Utterance], logits: np.ndarray, intent_logits: np.ndarray) -> list[Record]:
        """Decode rows that come longest first."""
        records = list(map(self._intent, [row.text for row in rows], *_rank(intent_logits)))
        if not self.slot_types:
            return records
        lengths = np.array([len(row.spans) for row in rows])
        paths = self.tags(logits, lengths)
        probabilities = (part.tolist() for part in self.lattice.path_probabilities(logits, lengths, paths))
        for record, row, path, at, going_on, ending in zip(records, rows, paths.tolist(), *probabilities, strict=True):
            for index, first, last in tags_to_chunks(path[: len(row.spans)]):
                slot = self.slot_types[index].at(row.text, row.spans[first][0], row.spans[last][1])
                slot["confidence"] = round(at[first] * math.prod(going_on[first + 1 : last + 1]) * ending[last], 4)
                record["slots"].append(slot)
        return records

    def _intent(self, text: str, indices: list[int], confidences: list[float]) -> Record:
        record = empty_record(text)
        ranking: list[RankedIntent] = [
            {"intent": self.intents[index], "confidence": confidence}
            for index, confidence in zip(indices, confidences, strict=True)
        ]
        if ranking:
            record.update({"intent": ranking[0]["intent"], "confidence": confidences[0], "intent_ranking": ranking})
        return record


class Parser:
    """Batches texts by length, has them scored, and gives back records in the order of the texts."""

    def __init__(self, featurizer: Featurizer, scorer: Scorer, decoder: Decoder, batch_words: int) -> None:
        self.featurizer = featurizer
        self.scorer = scorer
        self.decoder = decoder
        self.batch_words = batch_words
        lexicon = featurizer.lexicon
        self.matcher = Matcher(lexicon) if lexicon.values or lexicon.patterns else None
        self.begin_tags: dict[str, list[int]] = {}
        for index, slot_type in enumerate(decoder.slot_types):
            self.begin_tags.setdefault(slot_type.slot, []).append(2 * index + 1)

    def stream(self, texts: Iterable[str]) -> Iterator[Record]:
        """Parse any number of texts in constant memory."""
        utterances = map(self.featurizer.read, texts)
        while window := list(islice(utterances, _WINDOW)):
            yield from self._parse(window)

    def _parse(self, rows: list[Utterance]) -> list[Record]:
        records: dict[int, Record] = {}
        for chosen in batches_by_size(rows, self.batch_words):
            records.update(zip(chosen, self._parse_batch([rows[at] for at in chosen]), strict=True))
        return [records.get(at) or empty_record(row.text) for at, row in enumerate(rows)]

    def _parse_batch(self, rows: list[Utterance]) -> list[Record]:
        logits, intent_logits = self.scorer(self.featurizer.batch(rows))
        if self.matcher:
            logits = logits + self._lexicon_bonus(self.matcher, rows, logits.shape)
        records = self.decoder.records(rows, logits, intent_logits)
        if (lexicon := self.featurizer.lexicon).synonyms:
            for slot in (slot for record in records for slot in record["slots"]):
                if canonical := lexicon.canonical(slot["slot"], slot["value"]):
                    slot["canonical"] = canonical
        return records

    def _lexicon_bonus(self, matcher: Matcher, rows: list[Utterance], shape: tuple[int, ...]) -> np.ndarray:
        bonus = np.zeros(shape, dtype=np.float32)
        for index, row in enumerate(rows):
            for slot, first, last in matcher.find(row.text, row.spans):
                for begin in self.begin_tags.get(slot, ()):
                    bonus[index, first, begin] = bonus[index, first + 1 : last + 1, begin + 1] = _LEXICON_BONUS
        return bonus


def batches_by_size(rows: Sequence[Utterance], batch_words: int) -> Iterator[list[int]]:
    """Yield the indices of rows of similar size, with the most words first. Empty rows are left out."""
    order = sorted((at for at, row in enumerate(rows) if row.spans), key=lambda at: -rows[at].size)
    start = 0
    while start < len(order):
        count = max(1, batch_words // rows[order[start]].size)
        yield sorted(order[start : start + count], key=lambda at: -len(rows[at].spans))
        start += count


def empty_record(text: str) -> Record:
    return {"text": text, "intent": None, "slots": [], "confidence": 0.0, "intent_ranking": []}


def _rank(intent_logits: np.ndarray) -> tuple[list[list[int]], list[list[float]]]:
    weights = np.exp(intent_logits - intent_logits.max(1, keepdims=True, initial=-np.inf), dtype=np.float64)
    order = np.argsort(-weights, axis=1, kind="stable")[:, :RANKED_INTENTS]
    confidences = np.take_along_axis(weights, order, 1) / weights.sum(1, keepdims=True)
    return order.tolist(), confidences.round(4).tolist()
