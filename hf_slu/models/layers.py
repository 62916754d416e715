"""Parts that the recurrent models share."""

import torch
from torch import Tensor, nn

from .configuration import SLUConfig
from .features import PAD_ID, SPELLING_BUCKETS, UNKNOWN_ID


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout from uniform noise, which a CPU draws several times faster than torch's Bernoulli noise."""
    if not training or not rate:
        return values
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """The maximum of LSTM states, which are all above -1."""
    return states.masked_fill(~mask[..., None], -1).amax(1)


def reverse_rows(states: Tensor, mask: Tensor) -> Tensor:
    """Reverse each row's words, and leave its padding at the end."""
    positions = torch.arange(mask.shape[1], device=mask.device)
    sources = torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)
    sources = sources + torch.arange(mask.shape[0], device=mask.device)[:, None] * mask.shape[1]
    return states.flatten(0, 1).index_select(0, sources.flatten()).view_as(states)


def run_lstm(lstm: nn.LSTM, vectors: Tensor) -> Tensor:
    """Run outside autocast: most CPUs have no bf16 LSTM, and on a GPU autocast would make it fp16."""
    with torch.autocast(vectors.device.type, enabled=False):
        return lstm(vectors.to(lstm.weight_ih_l0.dtype))[0]


class WordFeatures(nn.Module):
    """A word's vector, from that word alone: a language model above it cannot see ahead."""

    def __init__(self, config: SLUConfig) -> None:
        super().__init__()
        self.word_dropout = config.word_dropout
        self.words = nn.Embedding(config.vocab_size, config.embedding_size, padding_idx=PAD_ID)
        self.spellings = None
        if config.use_spelling:
            self.spellings = nn.Embedding(SPELLING_BUCKETS, config.embedding_size, padding_idx=PAD_ID)

    def forward(self, input_ids: Tensor, spelling_ids: Tensor, drop_words: bool = False) -> Tensor:
        if drop_words and self.training and self.word_dropout:
            dropped = torch.rand(input_ids.shape, device=input_ids.device) < self.word_dropout
            input_ids = input_ids.masked_fill(dropped, UNKNOWN_ID)
        vectors = self.words(input_ids)
        if self.spellings is None:
            return vectors
        return vectors + self.spellings(spelling_ids).sum(2) * spelling_ids.shape[2] ** -0.5


class BiLSTM(nn.Module):
    """Two one-way LSTMs. On padded rows this equals a packed BiLSTM, and is faster and exportable."""

    def __init__(self, input_size: int, hidden_size: int, backward: bool = True) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True) if backward else None

    def forward(self, vectors: Tensor, mask: Tensor) -> list[Tensor]:
        """Return the forward states and, if there are any, the backward states."""
        states = [run_lstm(self.rightward, vectors)]
        if self.leftward is not None:
            states.append(reverse_rows(run_lstm(self.leftward, reverse_rows(vectors, mask)), mask))
        return states
