"""Records in, tensors out."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from hf_slu.core.record import Record
from hf_slu.models.configuration import SLUConfig
from hf_slu.parsing.bio import IGNORED, slots_to_tags
from hf_slu.text.features import Featurizer, Utterance


class SLUCollator:
    """Builds a batch. A label that the model lacks gets an id past the known ones, and so counts as a miss.

    With `has_slots=False` the rows are taken to say nothing about slots.
    """

    def __init__(self, featurizer: Featurizer, config: SLUConfig, has_slots: bool = True) -> None:
        self.featurizer = featurizer
        self.intents = {intent: index for index, intent in enumerate(config.intents)}
        self.slot_types = {slot_type: index for index, slot_type in enumerate(config.slot_types)}
        self.has_slots = has_slots

    def __call__(self, rows: Sequence[Record]) -> dict[str, Tensor]:
        utterances = [self.featurizer.read(row["text"]) for row in rows]
        inputs = self.inputs(utterances)
        tags = np.full(inputs["input_ids"].shape, IGNORED)
        for index, (row, utterance) in enumerate(zip(rows, utterances, strict=True)):
            if self.has_slots:
                tags[index, : len(utterance.spans)] = slots_to_tags(utterance.spans, row["slots"], self.slot_types)
        intents = [self._intent_id(row["intent"]) for row in rows]
        return inputs | {"labels": torch.as_tensor(tags), "intent_labels": torch.tensor(intents)}

    def inputs(self, utterances: Sequence[Utterance]) -> dict[str, Tensor]:
        return {name: torch.as_tensor(array) for name, array in self.featurizer.batch(utterances).items()}

    def _intent_id(self, intent: str | None) -> int:
        return IGNORED if intent is None else self.intents.get(intent, len(self.intents))
