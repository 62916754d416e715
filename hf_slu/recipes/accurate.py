"""The default recipe: a pretrained encoder beside the shared-private tagger, then self-training on the logs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hf_slu.core.record import Record
from hf_slu.models.encoders import choose_encoder, load_encoder
from hf_slu.models.hybrid import TAGGER_ONLY, HybridModel
from hf_slu.models.modeling import Phase
from hf_slu.teaching.prototypes import start_from_prototypes
from hf_slu.teaching.pseudo_labels import label, mixed, surest
from hf_slu.training import hardware
from hf_slu.training.calibrator import Calibrator

from .plan import BATCH, FEW_ROWS, TAGGER_BATCH, Round, expected_minutes, make_plan
from .runner import Job, Learner

_TEXT_BATCH = 64
_SMALL_ENCODER = 25e6  # weights outside the embeddings


def accurate(job: Job) -> Learner:
    run = _Run(job)
    plan, calibrator = run.plan, run.calibrator
    (kept, held_out), references = job.calibration_rows()
    validation = [] if held_out else references

    start_from_prototypes(job, run.learner, kept)
    run.fit_tagger_and_language_model(kept)
    run.fit_both("Encoder", plan.encoder_steps, kept, swap=0.5 if len(job.rows) < 2000 else 0.25)
    job.estimate = calibrator.measure(references)
    if plan.rounds:
        calibrator.measure_logs()
    if plan.catch_up_steps:
        run.fit_both("Encoder, on all rows", plan.catch_up_steps, job.rows + held_out, swap=0.5)
        kept, held_out = job.rows, []
    for number, one in enumerate(plan.rounds, 1):
        run.self_train(f"Round {number}", one, kept)
        if not one.closes:
            continue
        if held_out:
            job.estimate = calibrator.measure(held_out)
        run.close(f"Round {number}: closing", kept, held_out, last=number == len(plan.rounds))
        kept, held_out = job.rows, []
    if not plan.rounds:
        run.close("Closing", kept, held_out, last=True)
    if job.calibrates:
        if validation:
            calibrator.measure(validation)
        calibrator.finish()
    return run.learner


class _Run:
    """The model, and the stages that it goes through."""

    def __init__(self, job: Job) -> None:
        name = job.encoder or choose_encoder([row["text"] for row in job.rows] + job.logs[:1000], job.has_slots)
        encoder = load_encoder(name)
        self.job, self.plan = job, make_plan(job)
        self.learner = job.new_learner(
            HybridModel, encoder.config, log_words=True, featurizer=encoder.featurizer, encoder=encoder.model
        )
        self.model = self.learner.model
        self.calibrator = Calibrator(self.model, encoder.featurizer, job.rows, job.logs)
        machine = hardware.describe(self.model.device, job.uses_bf16(self.learner), job.processes.num_processes)
        job.say(f"Recipe accurate. Encoder {name}, on {machine}. Rounds of self-training: {len(self.plan.rounds)}.")
        job.say(f"Expect about {expected_minutes(job, self.learner, self.plan)} min.")

    def fit_tagger_and_language_model(self, rows: Sequence[Record]) -> None:
        job = self.job
        job.fit(
            self.learner,
            "Tagger and language model",
            self.plan.tagger_steps,
            rows,
            [Phase(TAGGER_ONLY), *self.model.phases()[1:]],
            learning_rate=5e-3,
            per_device_train_batch_size=TAGGER_BATCH if len(job.rows) > 500 else BATCH,
            per_device_text_batch_size=_TEXT_BATCH if job.logs and job.has_slots else BATCH,
            value_swap_rate=0.5,
        )

    def fit_both(
        self, title: str, steps: int, rows: Sequence[Record], swap: float, pace: float = 1, **options: Any
    ) -> None:
        # Intents alone need only a nudge from where the encoder starts, and large encoders a gentler hand.
        gentle = not self.job.has_slots or self.model.encoder.num_parameters(exclude_embeddings=True) > _SMALL_ENCODER
        self.job.fit(
            self.learner,
            title,
            steps,
            rows,
            self.model.phases()[:1],
            learning_rate=pace * (2e-3 if self.job.has_slots else 1e-3),
            encoder_learning_rate=pace * (5e-5 if gentle else 1.5e-4),
            per_device_train_batch_size=self.plan.encoder_batch,
            value_swap_rate=swap,
            bf16=self.job.uses_bf16(self.learner),
            **options,
        )

    def self_train(self, title: str, size: Round, labeled: Sequence[Record]) -> None:
        job = self.job
        # Teaching off-topic lines would put them in scope, and their words among the slots' values.
        readings = self.calibrator.on_topic(job.read(self.learner, job.logs[size.lines], f"{title}: labeling"))
        rows = mixed(surest(label(self.learner, readings, labeled)), labeled)
        swap = 0.75 if len(job.rows) <= FEW_ROWS else 0.35
        job.fit(
            self.learner,
            f"{title}: tagger",
            size.tagger_steps,
            rows,
            [Phase(TAGGER_ONLY)],
            learning_rate=4e-3,
            per_device_train_batch_size=TAGGER_BATCH,
            value_swap_rate=swap,
        )
        with self.model.lower_half_frozen():
            self.fit_both(f"{title}: encoder", size.encoder_steps, rows, swap)

    def close(self, title: str, kept: list[Record], held_out: list[Record], last: bool) -> None:
        """The model's own labels carry its mistakes, so the real ones have the last word. Held-out ones catch up."""
        steps = self.plan.closing_steps
        room = max(steps * self.plan.encoder_batch - 2 * len(held_out), 1)
        rows = 2 * held_out + [kept[at] for at in sorted(set(np.linspace(0, len(kept) - 1, room, dtype=int)))]
        self.fit_both(title, steps, rows, swap=0.3, pace=0.5, select=last)
