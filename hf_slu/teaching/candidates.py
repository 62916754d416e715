"""The likely parses of each line, and the choice among them."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hf_slu.parsing.slots import Chunks, SlotCoder

from .grammar import FRAME, LENGTH, REPEAT, VALUE, Event, Grammar

_PATHS, _INTENTS = 24, 2
_INTENT_MARGIN, _MARGIN = 5.0, 15.0  # nats behind the best, past which a rival is not worth scoring
_PASSES = 2
_WEIGHTS: dict[Hashable, float] = {FRAME: 1.0, VALUE: 1.0, REPEAT: 2.0, LENGTH: 2.0}


class Candidate(NamedTuple):
    score: float
    intent: int
    chunks: Chunks


class Choice(NamedTuple):
    candidate: Candidate
    probability: float


def find_candidates(
    coder: SlotCoder, tag_scores: Sequence[np.ndarray], intents: np.ndarray, penalties: np.ndarray
) -> list[list[Candidate]]:
    """Return each line's parses, best first. `intents` has probabilities, and `penalties` a row for each intent."""
    intents = np.log(intents.clip(min=1e-30))
    pairs = [
        (len(tag_scores[line]), line, int(intent))
        for line, scores in enumerate(intents)
        for intent in np.argsort(-scores)[:_INTENTS]
        if scores[intent] > scores.max() - _INTENT_MARGIN
    ]
    found: list[list[Candidate]] = [[] for _ in tag_scores]
    for _, members in groupby(sorted(pairs), key=lambda pair: pair[0]):
        group = [pair[1:] for pair in members]
        emissions = np.stack([tag_scores[line] + penalties[intent] for line, intent in group])
        for (line, intent), parses in zip(group, coder.likeliest(emissions, _PATHS, _MARGIN), strict=True):
            found[line] += [Candidate(score + float(intents[line, intent]), intent, chunks) for score, chunks in parses]
    ranked = (sorted(candidates, reverse=True)[:_PATHS] for candidates in found)
    return [[one for one in candidates if one.score > candidates[0].score - _MARGIN] for candidates in ranked]


def choose(candidates: Sequence[Candidate], bonuses: Sequence[float] | float = 0.0) -> Choice:
    scores = np.array([candidate.score for candidate in candidates]) + bonuses
    return Choice(candidates[int(scores.argmax())], float(1 / np.exp(scores - scores.max()).sum()))


def choose_together(
    lines: Sequence[tuple[str, ...]], candidates: Sequence[Sequence[Candidate]], kinds: Sequence[str], weight: float
) -> list[Choice]:
    """Choose each line's parse anew, by the tagger's score and by a grammar of all the other lines' parses."""
    grammar, choices = Grammar(lines, kinds), [choose(rivals) for rivals in candidates]

    def count(line: int, change: int) -> None:
        candidate, probability = choices[line]
        if probability > 0.5:
            grammar.count(grammar.events(lines[line], candidate.intent, candidate.chunks), change)

    @cache  # a line's candidates share most of their events
    def bonus(event: Event) -> float:
        return weight * _WEIGHTS[event[0][0]] * grammar.log_probability(event)

    for line in range(len(lines)):
        count(line, 1)
    for line in _PASSES * [line for line, rivals in enumerate(candidates) if len(rivals) > 1]:
        count(line, -1)
        bonus.cache_clear()
        events = (grammar.events(lines[line], rival.intent, rival.chunks) for rival in candidates[line])
        choices[line] = choose(candidates[line], [sum(map(bonus, parse)) for parse in events])
        count(line, 1)
    return choices
