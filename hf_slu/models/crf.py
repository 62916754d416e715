"""A linear-chain CRF over BIO tags. Decoding is in `lattice`, without torch."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from hf_slu.parsing.bio import allowed_transitions

_KINDS = 18  # (O, B or I) to (O, B or I), within one slot type or not


@lru_cache(maxsize=8)
def _structure(tag_count: int) -> tuple[np.ndarray, np.ndarray]:
    tags = np.arange(tag_count)
    slot_of, prefix = (tags + 1) // 2, np.where(tags == 0, 0, 2 - tags % 2)
    kinds = (prefix[:, None] * 3 + prefix) * 2 + (slot_of[:, None] == slot_of)
    return kinds, ~allowed_transitions(tag_count)


class CRF(nn.Module):
    """Scores tag sequences, each of which starts as if after an O.

    A transition's score has a part of its own and a part shared by its kind, so a rare slot
    inherits what the others show, for example that a slot seldom follows itself.
    """

    def __init__(self, tag_count: int) -> None:
        super().__init__()
        self.pair_scores = nn.Parameter(torch.zeros(tag_count, tag_count))
        self.kind_scores = nn.Parameter(torch.zeros(_KINDS))

    def transitions(self) -> Tensor:
        """Return `[previous, next]` scores, minus infinity where BIO forbids the pair."""
        device = self.pair_scores.device
        kinds, forbidden = (torch.as_tensor(part, device=device) for part in _structure(len(self.pair_scores)))
        scores = self.pair_scores + self.kind_scores.gather(0, kinds.flatten()).view_as(kinds)
        return scores.float().masked_fill(forbidden, -torch.inf)

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Return each row's negative log-likelihood. `mask` is true on a prefix of the row."""
        with torch.autocast(emissions.device.type, enabled=False):
            emissions, transitions = emissions.float(), self.transitions()
            tags = tags.masked_fill(~mask, 0)
            pairs = nn.functional.pad(tags[:, :-1], (1, 0)) * len(transitions) + tags
            gold = transitions.flatten().gather(0, pairs.flatten()).view_as(tags)
            gold = gold + emissions.gather(2, tags[..., None])[..., 0]
            return (_log_normalizers(emissions, transitions) - gold).masked_fill(~mask, 0).sum(1)

    def log_marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Return each tag's log-probability at each word, which is the gradient of the log partition function."""
        with torch.inference_mode(False), torch.enable_grad(), torch.autocast(emissions.device.type, enabled=False):
            scores = emissions.detach().float().clone().requires_grad_()
            total = (_log_normalizers(scores, self.transitions().detach()) * mask.clone()).sum()
            return torch.autograd.grad(total, scores)[0].clamp(min=1e-30).log()


def _log_normalizers(emissions: Tensor, transitions: Tensor) -> Tensor:
    """Return each position's share of the log partition function.

    Rescaled probabilities make a step one matrix product, far cheaper than a logsumexp over tag pairs.
    """
    peaks = emissions.detach().amax(2, keepdim=True)
    # Float64 keeps a path alive that is hundreds of nats behind; Apple's GPUs do not have it.
    dtype = torch.float32 if emissions.is_mps else torch.float64
    factors, steps = (emissions - peaks).to(dtype).exp(), transitions.to(dtype).exp()
    reach, totals = steps[:1], []
    for factor in factors.unbind(1):
        weights = reach * factor
        totals.append(weights.sum(1, keepdim=True))
        reach = (weights / totals[-1]) @ steps
    return torch.cat(totals, 1).log().float() + peaks[..., 0]
