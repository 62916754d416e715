"""Slots as a model's targets, and a model's scores as slots. Outside the models, BIO tags end here."""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hf_slu.core.nesting import Node, tree
from hf_slu.core.record import Record, Slot, SlotType, has_slot_labels
from hf_slu.core.schema import Schema
from hf_slu.text.features import Utterance
from hf_slu.text.words import Span

from .bio import IGNORED, UNSURE, allowed_within, begin_tag, nodes_to_tags, tag_count, tags_to_chunks, words_within
from .calibration import Calibration
from .lattice import Decoded, Lattice
from .matcher import Match

Chunks = list[list[int]]  # for each slot, its type's index and its first and last word

_BARRED = -1e4  # finite, so that a loss and its gradient stay so
_MATCH_BONUS = 3.0  # nats a word: it settles a doubt, and does not overturn a clear context
_EXPECTED_BONUS = 4.0  # for a slot that the text is known to have


class SlotCoder:
    """Spans as one BIO tag for each word and depth. Without `transitions`, each word takes its best tag.

    All depths read the same scores. Each is decoded among the tags that the one above it allows.
    """

    def __init__(
        self,
        schema: Schema,
        transitions: np.ndarray | None = None,
        calibration: Calibration = Calibration(),  # noqa: B008
    ) -> None:
        self.slot_types, self.transitions, self.calibration = schema.slot_types, transitions, calibration
        self.indices = {slot_type: index for index, slot_type in enumerate(self.slot_types)}
        self.tag_count = tag_count(len(self.slot_types))
        self.nesting = schema.nesting
        self.depth = max((one.depth for one in self.slot_types), default=0)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(np.zeros((self.tag_count,) * 2) if self.transitions is None else self.transitions)

    @cached_property
    def bars(self) -> np.ndarray:
        """`[outer, inner]`, to be added to a word's scores."""
        return np.where(allowed_within(self.slot_types, self.nesting), 0, _BARRED).astype(np.float32)

    def outermost(self, logits: Any) -> Any:
        """Return the scores with the tags of nested types ruled out."""
        return logits + self.bars[-1] if self.depth else logits

    def targets(self, rows: Sequence[Record], utterances: Sequence[Utterance]) -> np.ndarray:
        """Return `[rows, words, depths]`. A slot that the model lacks gets tags past the known ones, and is a miss."""
        longest = max(1, *(len(utterance.spans) for utterance in utterances))
        tags = np.full((len(rows), self.depth + 1, longest), IGNORED)
        for own, row, utterance in zip(tags, rows, utterances, strict=True):
            if has_slot_labels(row) or row["slots"]:
                layers = nodes_to_tags(utterance.spans, tree(row), self.indices)[: self.depth + 1]
                own[:, : len(utterance.spans)] = 0
                own[: len(layers), : len(utterance.spans)] = layers
                if not has_slot_labels(row):
                    own[own == 0] = UNSURE
        return tags.swapaxes(1, 2)

    def favor(self, logits: np.ndarray, utterance: Utterance, matches: Iterable[Match]) -> np.ndarray:
        """Return one row's scores, raised for the slots that a list or regex matched."""
        bonus = np.zeros_like(logits)
        for name, start, end in matches:
            words = words_within(utterance.spans, start, end)
            for begin in self._begin_tags.get(name, ()) if words else ():
                bonus[words.start, begin] = bonus[words.start + 1 : words.stop, begin + 1] = _MATCH_BONUS
        return logits + bonus

    def barring(self, names: Collection[str]) -> np.ndarray:
        """Return what rules out these slots, if it is added to a word's scores."""
        barred = [one.slot in names for one in self.slot_types for _ in "BI"]
        return np.where([False, *barred], _BARRED, 0).astype(np.float32)

    def expecting(self, logits: np.ndarray, name: str) -> np.ndarray:
        """Return one row's scores, for a text that has this slot. No other is looked for."""
        logits = logits + self.barring({one.slot for one in self.slot_types} - {name})
        logits[:, self._begin_tags.get(name, [])] += _EXPECTED_BONUS
        return logits

    def decode(self, utterances: Sequence[Utterance], logits: np.ndarray) -> list[list[Slot]]:
        """Return the outermost slots of rows that come longest first."""
        return self._decode(utterances, self.outermost(logits))[0]

    def decode_with_rest(
        self, utterances: Sequence[Utterance], logits: np.ndarray
    ) -> tuple[list[list[Slot]], list[float]]:
        """Also return, for each row, the probability that its most doubtful other word is in no slot."""
        slots, found = self._decode(utterances, self.outermost(logits))
        outside = (
            [at[word] for word in range(len(utterance.spans)) if not path[word]]
            for utterance, path, at in zip(utterances, found.paths, found.at, strict=False)
        )
        return slots, [self.calibration.slot(min(own, default=1)) for own in outside]

    def decode_within(
        self, utterances: Sequence[Utterance], logits: np.ndarray, outermost: Sequence[list[Slot]]
    ) -> list[list[Node]]:
        """Return each row's slots with all that they hold. Rows come longest first, and go down a level together."""
        roots = [[Node(SlotType.of(one), one["start"], one["end"], one, []) for one in slots] for slots in outermost]
        level = dict(enumerate(roots))
        while level := {at: outer for at, nodes in level.items() if (outer := self._holders(nodes))}:
            rows, above = [utterances[at] for at in level], np.zeros((len(level), logits.shape[1]), np.int64)
            for tags, row, outer in zip(above, rows, level.values(), strict=True):
                tags[: len(row.spans)] = nodes_to_tags(row.spans, outer, self.indices)[0]
            slots, found = self._decode(rows, logits[list(level)] + self.bars[above])
            inner = map(self._add_children, rows, level.values(), slots, found.paths, strict=True)
            level = dict(zip(level, inner, strict=True))
        return roots

    def _holders(self, nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if node.type in self._containers]

    def _add_children(self, row: Utterance, outer: list[Node], slots: list[Slot], path: list[int]) -> list[Node]:
        """Put the slots into the nodes around them, and return them. Their confidences include those of these nodes."""
        inner = []
        for slot, (index, _, _) in zip(slots, tags_to_chunks(path), strict=True):
            parent = next(node for node in outer if node.start < slot["end"] and slot["start"] < node.end)
            start, end = max(slot["start"], parent.start), min(slot["end"], parent.end)
            label = self.slot_types[index].at(row.text, start, end)
            label["confidence"] = round(slot["confidence"] * parent.label.get("confidence", 1), 4)
            inner.append(Node(self.slot_types[index], start, end, label, []))
            parent.children.append(inner[-1])
        return inner

    def _decode(self, utterances: Sequence[Utterance], logits: np.ndarray) -> tuple[list[list[Slot]], Decoded]:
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
        return decoded, found

    def likeliest(self, logits: np.ndarray, count: int, margin: float) -> list[list[tuple[float, Chunks]]]:
        """For rows of one length, return up to `count` parses with their scores, within `margin` of the best."""
        scores, paths = self.lattice.best_few(self.outermost(logits), count)
        return [
            [(score, tags_to_chunks(path)) for score, path in zip(own, rivals, strict=True) if score > own[0] - margin]
            for own, rivals in zip(scores.tolist(), paths.tolist(), strict=True)
        ]

    def to_chunks(self, words: Sequence[Span], row: Record) -> Chunks:
        return tags_to_chunks(nodes_to_tags(words, tree(row), self.indices)[0])

    def to_slots(self, utterance: Utterance, chunks: Chunks) -> list[Slot]:
        text, spans = utterance.text, utterance.spans
        return [self.slot_types[index].at(text, spans[first][0], spans[last][1]) for index, first, last in chunks]

    @cached_property
    def _containers(self) -> set[SlotType]:
        return {outer for outer, _ in self.nesting}

    @cached_property
    def _begin_tags(self) -> dict[str, list[int]]:
        """A list serves its slot in every role and group."""
        tags: dict[str, list[int]] = {}
        for slot_type, index in self.indices.items():
            tags.setdefault(slot_type.slot, []).append(begin_tag(index))
        return tags
