"""How long each stage of the default recipe runs. It follows from sizes alone, so that a run can be repeated."""

import math
from typing import NamedTuple

import numpy as np

from hf_slu.training import hardware
from hf_slu.training.calibrator import unseen_lines
from hf_slu.training.job import Job, Learner

BATCH, TAGGER_BATCH = 16, 32
FEW_ROWS = 400
_MANY_ROWS, _SOME_LINES, _MANY_LINES = 6000, 1500, 8000


class Round(NamedTuple):
    """Self-training on some lines of the logs."""

    lines: slice
    tagger_steps: int
    encoder_steps: int


class Plan(NamedTuple):
    tagger_steps: int
    encoder_steps: int
    catch_up_steps: int  # on the held-out rows too, before any line is labeled
    rounds: list[Round]
    closing_steps: int


def make_plan(job: Job) -> Plan:
    rows, lines = len(job.rows), len(job.logs) - len(unseen_lines(job.logs))
    sizes = _round_sizes(job, lines)
    rounds, end = [], 0
    for count, steps in sizes[: job.settings.get("rounds", len(sizes) if rows <= min(lines, _MANY_ROWS) else 0)]:
        if lines:  # new lines as far as there are any
            end = min(lines, end + job.scaled(count))
            steps = job.scaled(min(steps, max(lines / 12, 60)))
            rounds.append(Round(slice(max(0, end - job.scaled(count)), end), 2 * steps, steps))
    tagger_steps = max(min(len(job.logs) / 18, 800) if job.has_slots else 0, min(rows / 4, 2000), 300)
    # The more lines the first model will label, the more a longer start pays back.
    encoder_steps = max(330 if lines >= _MANY_LINES else 180, 22 * rows**0.4)
    closing_steps = max(36, min(rows**0.72, 500))
    if not rounds:
        encoder_steps = max(1.25 * encoder_steps, min(3 * rows / BATCH, 2000))
    # Of few rows, each one shows something that the logs would otherwise be labeled without.
    catch_up_steps = encoder_steps / 2 if rows <= FEW_ROWS else 0
    scaled = job.scaled
    return Plan(
        scaled(tagger_steps),
        scaled(encoder_steps - catch_up_steps),
        scaled(catch_up_steps),
        rounds,
        scaled(closing_steps),
    )


def _round_sizes(job: Job, lines: int) -> list[tuple[int, int]]:
    """Return the lines and the encoder's steps of each round."""
    if not job.has_slots:  # there is no swapping to multiply lines, and the encoder is smaller
        return [(12_000, 500)]
    # A model of few rows gains by labeling again once it has improved; one of more rows by more lines at once.
    if len(job.rows) > FEW_ROWS:
        return [(8000, 460)] if lines >= _MANY_LINES else [(4000, 260)]
    if lines >= _MANY_LINES:
        return [(4000, 180), (6000, 240)]
    return [(2000, 100), (4000, 160)] if lines >= _SOME_LINES else [(lines, 160)]


def expected_minutes(job: Job, learner: Learner, plan: Plan, bf16: bool) -> int:
    model, featurizer = learner.model, learner.tokenizer.featurizer
    sample = [featurizer.read(row["text"]) for row in job.rows[:: max(1, len(job.rows) // 200)]]
    pieces, words = np.mean([(row.size, len(row.spans)) for row in sample], 0)
    whole_steps = plan.encoder_steps + plan.catch_up_steps + plan.closing_steps * max(1, len(plan.rounds))
    half_frozen_steps = sum(one.encoder_steps for one in plan.rounds)
    lines = sum(len(job.logs[one.lines]) for one in plan.rounds) + len(unseen_lines(job.logs))
    passes = BATCH * (3 * whole_steps + 2 * half_frozen_steps) + lines
    tagger_steps = 4 * plan.tagger_steps + sum(one.tagger_steps for one in plan.rounds)  # the first also train the LM
    encoder = 2 * model.encoder.num_parameters(exclude_embeddings=True) * pieces * passes
    seconds = 1.3 * encoder / hardware.measure_flops(model.device, bf16)
    seconds += 4e6 * words * TAGGER_BATCH * tagger_steps / hardware.measure_flops(model.device, bf16=False)
    return math.ceil((seconds + 0.008 * (5 * (whole_steps + half_frozen_steps) + tagger_steps) + 0.002 * lines) / 60)
