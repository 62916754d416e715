import math
import random

import pytest

from hf_slu.parsing.bio import tags_to_chunks
from hf_slu.teaching.candidates import Candidate, choose_together
from hf_slu.teaching.grammar import Grammar

NAMES = ["ann lee", "bo", "cy young", "di", "ed harris", "flo", "gus grey", "hal"]


def chunks(before, value):
    return [[0, before, before + value - 1]]


def test_the_other_lines_settle_a_doubtful_boundary():
    lines = [("call", *name.split(), "please") for name in NAMES]
    candidates = [[Candidate(0, 0, chunks(1, len(line) - 2))] for line in lines]
    lines.append(("call", "ivy", "please"))
    candidates.append([Candidate(0, 0, chunks(1, 2)), Candidate(-1, 0, chunks(1, 1))])
    assert choose_together(lines, candidates, ["name"], weight=0)[-1].candidate.chunks == chunks(1, 2)
    assert choose_together(lines, candidates, ["name"], weight=0.5)[-1].candidate.chunks == chunks(1, 1)


def test_a_value_seen_elsewhere_is_seen_whole():
    lines = [(*opening, "the", "big", "sleep") for opening in (["find"], ["show", "me"], ["play"])]
    candidates = [[Candidate(0, 0, chunks(len(line) - 3, 3))] for line in lines]
    lines.append(("get", "the", "big", "sleep"))
    candidates.append([Candidate(0, 0, chunks(2, 2)), Candidate(-1, 0, chunks(1, 3))])
    assert choose_together(lines, candidates, ["title"], weight=0.5)[-1].candidate.chunks == chunks(1, 3)


@pytest.mark.parametrize("seed", range(5))
def test_counting_a_line_out_undoes_counting_it_in(seed):
    generator = random.Random(seed)
    lines = [tuple(generator.choices("abc", k=6)) for _ in range(30)]
    grammar = Grammar(lines, ["x", "x"])
    parses = [
        grammar.events(line, generator.randrange(2), tags_to_chunks(generator.choices(range(5), k=6))) for line in lines
    ]
    for events in parses[:15]:
        grammar.count(events, 1)
    before = [grammar.log_probability(event) for events in parses for event in events]
    for change in (1, -1):
        for events in generator.sample(parses[15:], 15):
            grammar.count(events, change)
    assert [grammar.log_probability(event) for events in parses for event in events] == before
    assert all(-math.inf < value < 0 for value in before)
