"""Beam search and sampling for recurrent decoders.

transformers' `generate` reorders only attention caches, so an LSTM under it would rerun every prefix at every step.
"""

from collections.abc import Callable

import torch
from torch import Tensor

State = tuple[Tensor, ...]  # each with a row for each sequence
Step = Callable[[Tensor, State], tuple[Tensor, State]]  # the last tokens and a state to log-probabilities and a state

EDGE = 0  # the token before and after a sequence


def sample(step: Step, state: State, max_length: int, temperature: float = 1.0) -> Tensor:
    """Return `[rows, length]`, filled up with `EDGE`."""
    rows = len(state[0])
    sequences = torch.full((rows, max_length), EDGE, device=state[0].device)
    live, tokens = torch.arange(rows, device=sequences.device), sequences[:, 0].clone()
    for position in range(max_length):
        scores, state = step(tokens, state)
        tokens = torch.multinomial((scores / temperature).softmax(1), 1)[:, 0]
        sequences[live, position] = tokens
        going_on = tokens != EDGE
        live, tokens, state = live[going_on], tokens[going_on], tuple(part[going_on] for part in state)
        if not len(live):
            break
    return sequences


def beam_search(step: Step, state: State, max_length: int, beams: int) -> tuple[Tensor, Tensor]:
    """Return `[rows, beams, length]` sequences and their log-probabilities, best first."""
    rows, device = len(state[0]), state[0].device
    state = tuple(part.repeat_interleave(beams, 0) for part in state)
    sequences = torch.full((rows * beams, 1), EDGE, device=device)
    totals = torch.full((rows, beams), -torch.inf, device=device)
    totals[:, 0] = 0
    ended = torch.zeros(rows * beams, dtype=torch.bool, device=device)
    for _ in range(max_length):
        scores, state = step(sequences[:, -1], state)
        scores[ended] = -torch.inf
        scores[ended, EDGE] = 0
        width = scores.shape[1]
        totals, choices = (totals.view(-1, 1) + scores).view(rows, -1).topk(beams)
        parents = (choices // width + beams * torch.arange(rows, device=device)[:, None]).flatten()
        sequences = torch.cat([sequences[parents], (choices % width).view(-1, 1)], 1)
        state, ended = tuple(part[parents] for part in state), sequences[:, -1] == EDGE
        if (ended | totals.flatten().isneginf()).all():
            break
    return sequences[:, 1:].view(rows, beams, -1), totals
