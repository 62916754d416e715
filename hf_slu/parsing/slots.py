"""Slots as a model's targets, and a model's scores as slots. Outside the models, BIO tags end here."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from hf_slu.core.record import Record, Slot, has_slot_labels
from hf_slu.core.schema import Schema
from hf_slu.text.features import Utterance
from hf_slu.text.words import Span

from .bio import IGNORED, begin_tag, slots_to_tags, tag_count, tags_to_chunks, words_within
from .calibration import Calibration
from .lattice import Lattice
from .matcher import Match

Chunks = list[list[int]]  # for each slot, its type's index and its first and last word

_MATCH_BONUS = 3.0  # nats a word: it settles a doubt, and does not overturn a clear context


class SlotCoder:
    """Flat spans, as one BIO tag for each word. Without `transitions`, each word takes its best tag."""

    def __init__(
        self,
        schema: Schema,
        transitions: np.ndarray | None = None,
        calibration: Calibration = Calibration(),  # noqa: B008
    ) -> None:
        self.slot_types, self.transitions, self.calibration = schema.slot_types, transitions, calibration
        self.indices = {slot_type: index for index, slot_type in enumerate(self.slot_types)}
        self.tag_count = tag_count(len(self.slot_types))

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(np.zeros((self.tag_count,) * 2) if self.transitions is None else self.transitions)

    def targets(self, rows: Sequence[Record], utterances: Sequence[Utterance]) -> np.ndarray:
        """A slot that the model lacks gets tags past the known ones, and so counts as a miss."""
        tags = np.full((len(rows), max(1, *(len(utterance.spans) for utterance in utterances))), IGNORED)
        for own, row, utterance in zip(tags, rows, utterances, strict=True):
            if has_slot_labels(row):
                own[: len(utterance.spans)] = slots_to_tags(utterance.spans, row["slots"], self.indices)
        return tags

    def favor(self, logits: np.ndarray, utterance: Utterance, matches: Iterable[Match]) -> np.ndarray:
        """Return one row's scores, raised for the slots that a list or regex matched."""
        bonus = np.zeros_like(logits)
        for name, start, end in matches:
            words = words_within(utterance.spans, start, end)
            for begin in self._begin_tags.get(name, ()) if words else ():
                bonus[words.start, begin] = bonus[words.start + 1 : words.stop, begin + 1] = _MATCH_BONUS
        return logits + bonus

    def decode(self, utterances: Sequence[Utterance], logits: np.ndarray) -> list[list[Slot]]:
        """Return the slots of rows that come longest first."""
        found = self.lattice.decode(logits, [len(utterance.spans) for utterance in utterances])
        slot_types, calibrated, decoded = self.slot_types, self.calibration.slot, []
        for (text, spans, *_), path, at, going_on, ending in zip(utterances, *found, strict=False):
            slots = []
            for index, first, last in tags_to_chunks(path):
                slot = slot_types[index].at(text, spans[first][0], spans[last][1])
                within = math.prod(going_on[first:last]) if last > first else 1
                slot["confidence"] = round(calibrated(at[first] * within * ending[last]), 4)
                slots.append(slot)
            decoded.append(slots)
        return decoded

    def likeliest(self, logits: np.ndarray, count: int, margin: float) -> list[list[tuple[float, Chunks]]]:
        """For rows of one length, return up to `count` parses with their scores, within `margin` of the best."""
        scores, paths = self.lattice.best_few(logits, count)
        return [
            [(score, tags_to_chunks(path)) for score, path in zip(own, rivals, strict=True) if score > own[0] - margin]
            for own, rivals in zip(scores.tolist(), paths.tolist(), strict=True)
        ]

    def to_chunks(self, words: Sequence[Span], slots: Iterable[Slot]) -> Chunks:
        return tags_to_chunks(slots_to_tags(words, slots, self.indices))

    def to_slots(self, utterance: Utterance, chunks: Chunks) -> list[Slot]:
        text, spans = utterance.text, utterance.spans
        return [self.slot_types[index].at(text, spans[first][0], spans[last][1]) for index, first, last in chunks]

    @cached_property
    def _begin_tags(self) -> dict[str, list[int]]:
        """A list serves its slot in every role and group."""
        tags: dict[str, list[int]] = {}
        for slot_type, index in self.indices.items():
            tags.setdefault(slot_type.slot, []).append(begin_tag(index))
        return tags
