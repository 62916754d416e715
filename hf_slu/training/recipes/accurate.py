"""The default recipe: a pretrained encoder beside the shared-private tagger, then self-training on the logs."""

import math
from typing import Any, NamedTuple

import numpy as np

from hf_slu.models.errors import SLUError
from hf_slu.models.hybrid import TAGGER_ONLY, HybridModel
from hf_slu.models.modeling import Phase
from hf_slu.training import hardware
from hf_slu.training.encoders import choose_encoder, load_encoder
from hf_slu.training.job import Job, Learner
from hf_slu.training.prototypes import examples_by_intent, start_from_prototypes
from hf_slu.training.pseudo_labels import label, surest

_BATCH, _TAGGER_BATCH, _TEXT_BATCH = 16, 32, 64
_KEPT_SHARE = 0.7  # of the lines that the model labels
_LABELED_SHARE = 0.25  # labeled rows for each of those lines, at the least
_FEW_ROWS, _MANY_ROWS, _MANY_LINES = 400, 6000, 8000
_SMALL_ENCODER = 25e6  # weights outside the embeddings


class Round(NamedTuple):
    """Self-training on some lines of the logs."""

    lines: slice
    steps: int
    closing_steps: int


class Plan(NamedTuple):
    """How long each stage runs. It follows from sizes alone, so that a run can be repeated."""

    tagger_steps: int
    encoder_steps: int
    rounds: list[Round]


def accurate(job: Job) -> Learner:
    name = job.encoder or choose_encoder([row["text"] for row in job.rows] + job.logs[:1000], job.has_slots)
    encoder = load_encoder(name)
    learner = job.new_learner(
        HybridModel, encoder.config, log_words=True, featurizer=encoder.featurizer, encoder=encoder.model
    )
    model, plan = learner.model, make_plan(job)
    bf16 = job.settings.get("bf16", hardware.bf16_is_faster())
    machine = hardware.describe(model.device, bf16, job.processes.num_processes)
    job.say(f"Recipe accurate. Encoder {name}, on {machine}. Rounds of self-training: {len(plan.rounds)}.")
    job.say(f"Expect about {_expected_minutes(job, learner, plan, bf16)} min.")

    # Intents alone need only a nudge from where the encoder starts, and large encoders a gentler hand.
    gentle = not job.has_slots or model.encoder.num_parameters(exclude_embeddings=True) > _SMALL_ENCODER

    def fit_both(title: str, steps: int, swap: float, pace: float = 1, **options: Any) -> None:
        job.fit(
            learner,
            title,
            steps,
            phases=model.phases()[:1],
            learning_rate=pace * (2e-3 if job.has_slots else 1e-3),
            encoder_learning_rate=pace * (5e-5 if gentle else 1.5e-4),
            value_swap_rate=swap,
            bf16=bf16,
            **options,
        )

    start_from_prototypes(job, learner, job.rows)
    job.fit(
        learner,
        "Tagger and language model",
        plan.tagger_steps,
        phases=[Phase(TAGGER_ONLY), *model.phases()[1:]],
        learning_rate=5e-3,
        per_device_train_batch_size=_TAGGER_BATCH if len(job.rows) > 500 else _BATCH,
        per_device_text_batch_size=_TEXT_BATCH if job.logs and job.has_slots else _BATCH,
        value_swap_rate=0.5,
    )
    fit_both("Encoder", plan.encoder_steps, swap=0.5 if len(job.rows) < 2000 else 0.25, select=not plan.rounds)
    anchors = [row for rows in examples_by_intent(job.rows).values() for row in rows]
    swap = 0.75 if len(job.rows) <= _FEW_ROWS else 0.35
    for number, (lines, steps, closing_steps) in enumerate(plan.rounds, 1):
        guessed = surest(label(job, learner, job.logs[lines], f"Round {number}: labeling", anchors), _KEPT_SHARE)
        rows = guessed + job.rows * max(1, round(_LABELED_SHARE * len(guessed) / len(job.rows)))
        job.fit(
            learner,
            f"Round {number}: tagger",
            2 * steps,
            rows,
            [Phase(TAGGER_ONLY)],
            learning_rate=4e-3,
            per_device_train_batch_size=_TAGGER_BATCH,
            value_swap_rate=swap,
        )
        fit_both(f"Round {number}: encoder", steps, swap=swap, rows=rows)
        # The model's own labels carry its mistakes, so the real ones have the last word.
        fit_both(f"Round {number}: closing", closing_steps, swap=0.3, pace=0.5, select=number == len(plan.rounds))
    return learner


def make_plan(job: Job) -> Plan:
    effort = job.settings.get("effort", 1.0)
    if not effort or effort < 0:
        raise SLUError(f"effort must be above 0, not {effort}.")

    def scaled(size: float) -> int:
        return math.ceil(effort * size)

    rows, lines = len(job.rows), len(job.logs)
    sizes = _round_sizes(job)
    rounds, start = [], 0
    for count, steps in sizes[: job.settings.get("rounds", len(sizes) if rows <= min(lines, _MANY_ROWS) else 0)]:
        if start < lines:
            taken = slice(start, start := min(lines, start + scaled(count)))
            rounds.append(Round(taken, scaled(min(steps, max(lines / 12, 60))), scaled(max(30, rows**0.72))))
    tagger_steps = max(min(lines / 18, 900) if job.has_slots else 0, min(rows / 4, 2000), 300)
    # The more lines the first model will label, the more a longer start pays back.
    encoder_steps = max(300 if lines >= _MANY_LINES else 160, 22 * rows**0.4)
    if not rounds:
        encoder_steps = max(1.5 * encoder_steps, min(3.5 * rows / _BATCH, 1800))
    return Plan(scaled(tagger_steps), scaled(encoder_steps), rounds)


def _round_sizes(job: Job) -> list[tuple[int, int]]:
    """Return the lines and the steps of each round of self-training."""
    if not job.has_slots:  # there is no swapping to multiply lines, and the encoder is smaller
        return [(12_000, 500)]
    if len(job.logs) < _MANY_LINES:
        return [(4000, 220)]
    # A model of few rows gains by labeling again once it has improved; one of more rows by more lines at once.
    return [(4000, 220), (6000, 280)] if len(job.rows) <= _FEW_ROWS else [(9000, 480)]


def _expected_minutes(job: Job, learner: Learner, plan: Plan, bf16: bool) -> int:
    model, featurizer = learner.model, learner.tokenizer.featurizer
    sample = [featurizer.read(row["text"]) for row in job.rows[:: max(1, len(job.rows) // 200)]]
    pieces, words = np.mean([(row.size, len(row.spans)) for row in sample], 0)
    steps = plan.encoder_steps + sum(one.steps + one.closing_steps for one in plan.rounds)
    lines = plan.rounds[-1].lines.stop if plan.rounds else 0
    tagger_steps = 4 * plan.tagger_steps + sum(2 * one.steps for one in plan.rounds)  # the first also train the LM
    encoder = 2 * model.encoder.num_parameters(exclude_embeddings=True) * pieces * (3 * _BATCH * steps + lines)
    seconds = 1.3 * encoder / hardware.measure_flops(model.device, bf16)
    seconds += 4e6 * words * _TAGGER_BATCH * tagger_steps / hardware.measure_flops(model.device, bf16=False)
    return math.ceil((seconds + 0.008 * (5 * steps + tagger_steps)) / 60)
