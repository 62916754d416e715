"""Go on training a saved model."""

from pathlib import Path
from typing import Any

from hf_slu.core.record import Record
from hf_slu.models.hybrid import HybridModel
from hf_slu.models.loading import load_predictor
from hf_slu.teaching.prototypes import start_from_prototypes
from hf_slu.teaching.rehearsal import rehearsal_rows
from hf_slu.training.trainer import default_steps

from .runner import Job, Learner

_BATCH_SIZE = 16


def fine_tune(job: Job, start_from: str | Path) -> Learner:
    """New intents, slots and words are added. Those that the data lacks are rehearsed, so they are not forgotten."""
    model, tokenizer = load_predictor(start_from)
    learner = Learner(model.to(job.processes.device), tokenizer)
    tokenizer.featurizer.lexicon.update(job.lexicon)
    job.check_lengths(tokenizer.featurizer)
    rows = job.rows if job.has_slots else _with_guessed_slots(job.rows, learner)
    if job.settings.get("rehearsal", True) and (rehearsed := rehearsal_rows(job, learner)):
        job.say(f"Rehearsing {len(rehearsed):,} utterances with the model's intents and slots that the data lacks.")
        rows = rows * max(1, len(rehearsed) // (3 * len(rows))) + rehearsed
    if isinstance(model, HybridModel):
        known_intents = len(model.config.intents)
        model.adapt_to(job.rows, len(tokenizer))
        start_from_prototypes(job, learner, rows, first_new=known_intents)
    steps = default_steps(len(rows), _BATCH_SIZE)
    arguments: dict[str, Any] = {"learning_rate": 2e-3, "value_swap_rate": 0.5, "bf16": job.uses_bf16(learner)}
    job.fit(learner, "Fine-tuning", steps, rows, select=True, calibrate=True, **arguments)
    return learner


def _with_guessed_slots(rows: list[Record], learner: Learner) -> list[Record]:
    """Rows with intents alone say nothing about slots. Beside rehearsed rows they would teach that there are none."""
    known = learner.model.config.intents
    parses = learner.model.parser(learner.tokenizer.featurizer)(rows)
    return [
        {**row, "slots": parse["slots"]} if row["intent"] in known else row
        for row, parse in zip(rows, parses, strict=True)
    ]
