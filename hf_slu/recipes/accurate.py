"""The default recipe: a pretrained encoder beside the shared-private tagger, then self-training on the logs."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hf_slu.core.nesting import tree
from hf_slu.core.record import Record, real_rows
from hf_slu.models.configuration import conversing
from hf_slu.models.encoders import choose_encoder, load_default_encoder, load_encoder
from hf_slu.models.hybrid import TAGGER_ONLY, HybridConfig, HybridModel
from hf_slu.models.modeling import Phase
from hf_slu.teaching.noise import noise_for
from hf_slu.teaching.prototypes import start_from_prototypes
from hf_slu.training import hardware
from hf_slu.training.scope import teachable_lines, unseen_lines

from . import self_training
from .building import adapt_featurizer, new_checkpoint
from .fitting import Fit, tagging_only
from .plan import Plan, likeness_weight, make_plan
from .runner import FINISH, MEASURE, REALIGN, Recipe, Run, Stage, start

_SMALL_ENCODER = 25e6  # weights outside the embeddings
_RATE_AT_TOP, _RATE_AT_BOTTOM = 4e-4, 5.6e-5
_BF16_SPEEDUP = 2.3  # of a whole step; its products alone gain twice that


def stages(run: Run) -> list[Stage]:
    data = run.data
    name = run.encoder or choose_encoder([row["text"] for row in data.rows] + data.logs[:1000], data.has_slots)
    encoder = load_encoder(name) if run.encoder else load_default_encoder(name)
    encoder.featurizer.corrects_spelling = True
    adapt_featurizer(run, encoder.featurizer, data.schema, reads_logs=True)
    rows, lines = len(real_rows(data.rows)), teachable_lines(data.logs)
    most_rounds = run.settings.rounds if data.has_slots else min(run.settings.rounds, 1)  # a second one relabels slots
    plan = make_plan(rows, lines, run.settings.effort, most_rounds, _nested_share(data.rows))
    rounds = plan.self_training.rounds
    texts = rows + (lines if rounds else 0)
    config = encoder.config | {"likeness_weight": likeness_weight(texts, len(data.schema.intents))}
    if data.has_slots and run.settings.noise:  # typos and swapped values hide enough of a slot's words
        config["piece_masking"] = 0.0
    config |= conversing(data.has_cues)
    checkpoint = new_checkpoint(run, HybridModel, config, encoder.featurizer, data.schema, encoder=encoder.model)

    # Intents alone need only a nudge from where the encoder starts, and large encoders a gentler hand.
    gentle = not data.has_slots or encoder.model.num_parameters(exclude_embeddings=True) > _SMALL_ENCODER
    both = Fit(
        plan.encoder_steps,
        2e-3 if data.has_slots else 1e-3,
        plan.batch_size,
        swap_rate=0.25 + 0.3 * plan.scarcity,
        phases=tagging_only,
        trains_encoder=True,
        arguments={"encoder_learning_rate": 5e-5} if gentle else _layered_rates(encoder.model),
    )
    catch_up = replace(
        both, steps=plan.catch_up_steps, rows=_with_late_rows_twice, roughness=plan.roughness, selects=not rounds
    )
    tagger = Fit(
        plan.tagger_steps,
        5e-3,
        round(plan.batch_size * (2 - plan.scarcity)),
        swap_rate=0.5,
        phases=lambda model: [Phase(TAGGER_ONLY), *model.phases()[1:]],
        arguments={"per_device_text_batch_size": 16 + min(48, lines // 50) * data.has_slots},
    )
    return [
        start(lambda run: checkpoint),
        Stage("Announcing", partial(_announce, name=name, plan=plan)),
        Stage("Prototypes", _start_intents),
        Stage("Noise", add_noise),
        tagger.titled("Tagger and language model"),
        both.titled("Encoder"),
        REALIGN,
        MEASURE,
        catch_up.titled("Encoder, on all rows"),
        *self_training.stages(plan.self_training, both),
        FINISH,
    ]


def _nested_share(rows: list[Record]) -> float:
    return sum(any(node.children for node in tree(row)) for row in rows) / len(rows)


def _layered_rates(encoder: Any) -> dict[str, float]:
    """Tagging is learned in the upper layers. The lower ones know the words, which few labels would only blur."""
    layers = getattr(encoder.config, "num_hidden_layers", 12)
    return {
        "encoder_learning_rate": _RATE_AT_TOP,
        "encoder_layer_decay": (_RATE_AT_BOTTOM / _RATE_AT_TOP) ** (1 / layers),
    }


def add_noise(run: Run) -> None:
    run.edits = noise_for(run.checkpoint, run.data.rows, run.data.logs, run.settings.noise)


def _start_intents(run: Run) -> None:
    start_from_prototypes(run.checkpoint, run.rows)


def _with_late_rows_twice(run: Run) -> list[Record]:
    return run.rows + run.late_rows


def _announce(run: Run, name: str, plan: Plan) -> None:
    machine = hardware.describe(run.device, run.uses_bf16)
    run.say(f"Recipe accurate. Encoder {name}, on {machine}. Rounds of self-training: {plan.self_training.rounds}.")
    run.say(f"Expect about {_expected_minutes(run, plan)} min.")


def _expected_minutes(run: Run, plan: Plan) -> int:
    """Count the arithmetic, time a little of it, and add a fixed cost for each step and line."""
    (model, _), rows = run.checkpoint, run.data.rows
    sample = [run.checkpoint.featurizer.read(row["text"]) for row in rows[:: max(1, len(rows) // 200)]]
    pieces, words = np.mean([(row.size, len(row.spans)) for row in sample], 0)
    taught = plan.self_training
    whole_steps, half_steps = plan.encoder_steps + plan.catch_up_steps, taught.steps + taught.closing_steps
    lines = taught.lines + len(unseen_lines(run.data.logs))
    passes = plan.batch_size * (3 * whole_steps + 2 * half_steps) + lines
    tagger_steps = 4 * plan.tagger_steps + taught.rounds * taught.steps  # the first ones also train the language model
    encoder = 2.6 * model.encoder.num_parameters(exclude_embeddings=True) * pieces * passes
    arithmetic = encoder / (_BF16_SPEEDUP if run.uses_bf16 else 1) + 1.3e8 * words * tagger_steps
    overhead = 0.04 * (whole_steps + half_steps) + 0.008 * tagger_steps + 0.002 * lines
    return math.ceil((arithmetic / hardware.measure_flops(model.device) + overhead) / 60)


RECIPE = Recipe(stages, ("effort", "rounds", "noise"), [HybridConfig])
