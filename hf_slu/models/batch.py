"""A model's inputs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor


class Batch(NamedTuple):
    input_ids: Tensor
    mask: Tensor
    spelling_ids: Tensor
    piece_ids: Any = None  # these are tensors where the tokenizer has pieces, or the rows labels
    piece_mask: Any = None
    piece_ranges: Any = None
    labels: Any = None
    intent_labels: Any = None

    @classmethod
    def of(cls, inputs: Mapping[str, Any], device: torch.device) -> "Batch":
        """Take the arrays of a `Featurizer` or the tensors of the tokenizer."""
        tensors = {name: torch.as_tensor(values, device=device) for name, values in inputs.items()}
        return cls(mask=tensors.pop("attention_mask").bool(), **tensors)

    def piece_owners(self) -> Tensor:
        """Return `[rows, words, pieces]`: whether the piece overlaps the word."""
        positions = torch.arange(self.piece_ids.shape[1], device=self.piece_ids.device)
        return (positions >= self.piece_ranges[..., :1]) & (positions < self.piece_ranges[..., 1:])
