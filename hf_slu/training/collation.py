"""Records in, tensors out."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hf_slu.core.record import Record
from hf_slu.models.configuration import SLUConfig
from hf_slu.models.tasks import IntentTask, SlotTask
from hf_slu.text.features import Featurizer, Utterance


class FeaturizedRow(dict):
    """A record that a stream has already featurized, to learn its length."""

    utterance: Utterance


class SLUCollator:
    def __init__(self, featurizer: Featurizer, config: SLUConfig) -> None:
        self.featurizer = featurizer
        self.intents, self.slots = IntentTask(config.schema), SlotTask(config.schema)

    def __call__(self, rows: Sequence[Record]) -> dict[str, Tensor]:
        utterances = [getattr(row, "utterance", None) or self.featurizer.read(row["text"]) for row in rows]
        return self.inputs(utterances) | {
            "labels": torch.as_tensor(self.slots.targets(rows, utterances)),
            "intent_labels": torch.as_tensor(self.intents.targets(rows)),
        }

    def inputs(self, utterances: Sequence[Utterance]) -> dict[str, Tensor]:
        return {name: torch.as_tensor(array) for name, array in self.featurizer.batch(utterances).items()}
