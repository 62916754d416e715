"""Go on training a saved model. New intents, slots and words are added, and what it knew is rehearsed."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from hf_slu.core.record import Record, real_rows
from hf_slu.data.record_checks import as_record
from hf_slu.models.hybrid import HybridModel
from hf_slu.models.loading import Checkpoint, can_converse, load_predictor
from hf_slu.teaching.prototypes import start_from_prototypes
from hf_slu.teaching.rehearsal import rehearsal_rows, share_at_risk
from hf_slu.text.fingerprints import Fingerprints

from .accurate import add_noise
from .building import adapt_featurizer
from .fitting import Fit, tagging_only
from .plan import BATCH
from .runner import FINISH, MEASURE, REALIGN, Run, Stage, start

SETTINGS = ("effort", "noise", "rehearsal")
_FEWEST_STEPS = 20
_STEPS_PER_ROOT_ROW = 12  # new rows repeat what other new rows show, so four times as many need twice the steps
_PASSES = 2
_NEW_SHARE = 0.3  # of what is trained on, at the least
_CLOSING_SHARE = 0.4  # of the steps
_CLOSING_ROUGHNESS = 0.15  # noise teaches a model to pass over strange words, and new values are such words


def stages(run: Run, start_from: str | Path) -> list[Stage]:
    checkpoint, known = load_predictor(start_from), Fingerprints(start_from)
    has_encoder = isinstance(checkpoint.model.to(run.device), HybridModel)
    run.leave_out_of_validation(start_from)
    new = sum(not known.has_row(row) for row in real_rows(run.data.rows))
    steps = _FEWEST_STEPS + _STEPS_PER_ROOT_ROW * math.sqrt(new) + _PASSES * len(run.data.rows) / BATCH
    steps *= run.settings.effort * (1 if has_encoder else 3)  # a tagger's steps are cheap, and it learns more slowly
    rows = partial(_new_old_and_rehearsed, known=known)
    first_steps, closing_steps = math.ceil((1 - _CLOSING_SHARE) * steps), math.ceil(_CLOSING_SHARE * steps)
    tuning = Fit(first_steps, 2e-3, BATCH, 0.5, rows, tagging_only, has_encoder, frozen_lower_half=True)
    closing = replace(tuning, steps=closing_steps, learning_rate=1e-3, roughness=_CLOSING_ROUGHNESS, selects=True)
    return [
        Stage("Recalling", partial(_recall, checkpoint=checkpoint, known=known)),
        Stage("Adding labels", _grow),
        Stage("Noise", add_noise),
        tuning.titled("Fine-tuning"),
        REALIGN,
        MEASURE,
        closing.titled("On all rows"),
        FINISH,
    ]


def _recall(run: Run, checkpoint: Checkpoint, known: Fingerprints) -> None:
    run.checkpoint, model = checkpoint, checkpoint.model
    # A tagger has no encoder that stays put, and most of what it knows came from its teacher or the logs.
    share = share_at_risk(model.config.schema, known, run.data.rows) if isinstance(model, HybridModel) else 1
    if run.settings.rehearsal and share:
        with run.labeling_precision():
            run.taught = rehearsal_rows(checkpoint, run.seed, share, run.bar_title)
        run.say(f"Rehearsing {len(run.taught):,} utterances that the model wrote and labeled itself.")


def _grow(run: Run) -> None:
    (model, tokenizer), data = run.checkpoint, run.data
    known_intents = len(model.config.intents)
    adapt_featurizer(run, tokenizer.featurizer, model.config.schema.extended(data.schema), reads_logs=False)
    model.adapt_to([], len(tokenizer), data.schema)
    if model.config.intent_sets:  # a model of format 1 may answer with `a+b` as one intent
        run.taught = [as_record(row, "rehearsal") for row in run.taught]
    if can_converse(model.name_or_path):
        model.learn_to_converse(data.has_cues)
    start(lambda run: run.checkpoint).action(run)
    if isinstance(model, HybridModel) and len(model.config.intents) > known_intents:
        start_from_prototypes(run.checkpoint, run.rows + run.taught, first_new=known_intents)


def _new_old_and_rehearsed(run: Run, known: Fingerprints) -> list[Record]:
    new = [row for row in run.rows if not known.has_row(row)]
    rest = [row for row in run.rows if known.has_row(row)] + run.taught
    return rest + new * math.ceil(_NEW_SHARE / (1 - _NEW_SHARE) * max(len(rest), 1) / max(len(new), 1))
