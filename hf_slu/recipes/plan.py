"""How long each stage of the default recipe runs. No clock has a say, so that a run can be repeated."""

import math
from typing import NamedTuple

import numpy as np

from hf_slu.training import hardware
from hf_slu.training.calibrator import unseen_lines

from .runner import Job, Learner

BATCH, TAGGER_BATCH = 16, 32
FEW_ROWS = 400
_SOME_ROWS, _MANY_ROWS = 1000, 6000
_MOST_STEPS = 2000
_BF16_SPEEDUP = 2.3  # of a whole step; its products alone gain twice that
_SOME_LINES, _MANY_LINES, _PLENTY_OF_LINES = 1500, 8000, 14_000


class Round(NamedTuple):
    """Self-training on some lines of the logs."""

    lines: slice
    tagger_steps: int
    encoder_steps: int
    closes: bool  # with a short run on the labeled rows alone


class Plan(NamedTuple):
    tagger_steps: int
    encoder_steps: int
    catch_up_steps: int  # on the held-out rows too, before any line is labeled
    rounds: list[Round]
    closing_steps: int
    encoder_batch: int


def make_plan(job: Job) -> Plan:
    rows, lines = len(job.rows), len(job.logs) - len(unseen_lines(job.logs))
    sizes = _round_sizes(job, lines)
    sizes = sizes[: job.settings.get("rounds", len(sizes) if rows <= min(lines, _MANY_ROWS) else 0)] if lines else []
    rounds, end = [], 0
    for number, (count, steps) in enumerate(sizes, 1):
        end = min(lines, end + job.scaled(count))  # new lines as far as there are any
        steps = job.scaled(min(steps, max(lines / 12, 60)))
        closes = rows <= FEW_ROWS or number == len(sizes)
        rounds.append(Round(slice(max(0, end - job.scaled(count)), end), 2 * steps, steps, closes))
    tagger_steps = max(min(len(job.logs) / 18, 800) if job.has_slots else 0, min(rows / 4, _MOST_STEPS), 300)
    # The more lines the first model will label, the more a longer start pays back.
    encoder_steps = max(330 if lines >= _MANY_LINES else 180, 22 * rows**0.4)
    if rows > FEW_ROWS and len(rounds) > 1:
        encoder_steps *= 1.5
    closing_steps = max(36, min(rows**0.72, 500))
    three_epochs = 0 if rounds else 3 * rows / BATCH
    if not rounds:
        encoder_steps = max(1.25 * encoder_steps, min(three_epochs, _MOST_STEPS))
    # Of few rows, each one shows something that the logs would otherwise be labeled without.
    catch_up_steps = encoder_steps / 2 if rows <= FEW_ROWS else 0
    scaled = job.scaled
    return Plan(
        scaled(tagger_steps),
        scaled(encoder_steps - catch_up_steps),
        scaled(catch_up_steps),
        rounds,
        scaled(closing_steps),
        2 * BATCH if three_epochs > _MOST_STEPS and job.has_fast_hardware else BATCH,
    )


def _round_sizes(job: Job, lines: int) -> list[tuple[int, int]]:
    """Return the lines and the encoder's steps of each round."""
    if not job.has_slots:  # there is no swapping to multiply lines, and the encoder is smaller
        return [(12_000, 500)]
    if len(job.rows) > FEW_ROWS:
        # A second round adds a third to the time, which only a larger data set is expected to take.
        if lines >= _PLENTY_OF_LINES and job.settings.get("rounds", 2 if len(job.rows) > _SOME_ROWS else 1) > 1:
            return [(8000, 460), (12_000, 680)] if job.has_fast_hardware else [(6000, 340), (8000, 440)]
        return [(8000, 460)] if lines >= _MANY_LINES else [(4000, 260)]
    if lines >= _MANY_LINES:
        return [(4000, 180), (6000, 240)]
    return [(2000, 100), (4000, 160)] if lines >= _SOME_LINES else [(lines, 160)]


def expected_minutes(job: Job, learner: Learner, plan: Plan) -> int:
    model, featurizer = learner.model, learner.tokenizer.featurizer
    sample = [featurizer.read(row["text"]) for row in job.rows[:: max(1, len(job.rows) // 200)]]
    pieces, words = np.mean([(row.size, len(row.spans)) for row in sample], 0)
    closings = max(1, sum(one.closes for one in plan.rounds))
    whole_steps = plan.encoder_steps + plan.catch_up_steps + plan.closing_steps * closings
    half_frozen_steps = sum(one.encoder_steps for one in plan.rounds)
    lines = sum(len(job.logs[one.lines]) for one in plan.rounds) + len(unseen_lines(job.logs))
    passes = plan.encoder_batch * (3 * whole_steps + 2 * half_frozen_steps) + lines
    tagger_steps = 4 * plan.tagger_steps + sum(one.tagger_steps for one in plan.rounds)  # the first also train the LM
    encoder = 2 * model.encoder.num_parameters(exclude_embeddings=True) * pieces * passes
    encoder *= 1.3 / (_BF16_SPEEDUP if job.uses_bf16(learner) else 1)
    seconds = (encoder + 4e6 * words * TAGGER_BATCH * tagger_steps) / hardware.measure_flops(model.device)
    return math.ceil((seconds + 0.008 * (5 * (whole_steps + half_frozen_steps) + tagger_steps) + 0.002 * lines) / 60)
