"""The default recipe: a pretrained encoder beside the shared-private tagger, then self-training on the logs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from hf_slu.models.errors import SLUError
from hf_slu.models.heads import name_words
from hf_slu.models.hybrid import TAGGER_ONLY, HybridModel
from hf_slu.models.modeling import Phase
from hf_slu.models.schema import Record
from hf_slu.training import hardware
from hf_slu.training.encoders import choose_encoder, load_encoder
from hf_slu.training.job import Job, Learner
from hf_slu.training.pseudo_labels import label, read, surest

_ENCODER_BATCH, _TAGGER_BATCH, _TEXT_BATCH = 16, 32, 64
_LABELED_SHARE = 0.2  # of the rows in a round of self-training, at the least
_ROWS_PER_INTENT = 12  # that stand for an intent in its prototype and in the graph of neighbors
_PROTOTYPE_LENGTH = 1.5
_REFERENCE_WEIGHTS = 10.7e6  # those in the layers of the default encoder


class Round(NamedTuple):
    lines: int
    share: float
    tagger_steps: int
    steps: int


class Plan(NamedTuple):
    """How long each stage runs. It follows from sizes alone, so that a run can be repeated."""

    tagger_steps: int
    steps: int
    rounds: list[Round]


def accurate(job: Job) -> Learner:
    name = job.encoder or choose_encoder([row["text"] for row in job.rows] + job.logs[:1000])
    encoder = load_encoder(name)
    learner = job.new_learner(HybridModel, encoder.config, encoder.featurizer, encoder=encoder.model)
    model = learner.model
    weights = model.encoder.num_parameters(exclude_embeddings=True)
    plan = make_plan(job, weights)
    bf16 = job.settings.get("bf16", hardware.bf16_is_faster())
    job.say(
        f"Recipe accurate, with the encoder {name} on {hardware.describe(model.device, bf16, job.processes.num_processes)}."
    )
    job.say(
        f"{len(plan.rounds)} rounds of self-training. Expect about {_expected_minutes(job, learner, plan, weights, bf16)} min."
    )
    tagger_only = [Phase(TAGGER_ONLY)]
    rates = {"learning_rate": 2e-3, "encoder_learning_rate": 2e-4 if weights < 3e7 else 5e-5, "bf16": bf16}
    if not job.has_slots:
        rates |= {"learning_rate": 1e-3, "encoder_learning_rate": 5e-5}

    anchors = _anchors(job.rows)
    _start_from_prototypes(job, learner, anchors)
    job.fit(
        learner,
        "Tagger and language model",
        plan.tagger_steps,
        phases=tagger_only + model.phases()[1:],
        learning_rate=5e-3,
        per_device_train_batch_size=_TAGGER_BATCH if len(job.rows) > 500 else _ENCODER_BATCH,
        per_device_text_batch_size=_TEXT_BATCH if job.logs else _ENCODER_BATCH,
        value_swap_rate=0.5,
    )
    both = model.phases()[:1]
    job.fit(learner, "Encoder", plan.steps, phases=both, select=not plan.rounds, value_swap_rate=0.5, **rates)
    start = 0
    for number, stage in enumerate(plan.rounds, 1):
        title = f"Round {number} of {len(plan.rounds)}"
        lines = (job.logs[start % len(job.logs) :] + job.logs)[: stage.lines]
        start += stage.lines
        guessed = surest(label(job, learner, lines, f"{title}, labeling", anchors), stage.share)
        rows = guessed + job.rows * math.ceil(_LABELED_SHARE * len(guessed) / len(job.rows) or 1)
        noisy = {"value_swap_rate": 0.75}
        tagger = {"learning_rate": 4e-3, "per_device_train_batch_size": _TAGGER_BATCH}
        job.fit(learner, f"{title}, tagger", stage.tagger_steps, rows, tagger_only, **noisy, **tagger)
        job.fit(
            learner, f"{title}, encoder", stage.steps, rows, both, select=stage is plan.rounds[-1], **noisy, **rates
        )
    return learner


def make_plan(job: Job, encoder_weights: int) -> Plan:
    effort = job.option("effort", 1.0)
    if not isinstance(effort, int | float) or effort <= 0:
        raise SLUError(f"effort must be a number above 0, not {effort!r}.")
    rows, lines = len(job.rows), len(job.logs)
    # Logs that are few beside the labeled rows have little to add.
    shares = [0.6, 0.8, 0.9][: job.option("rounds", 3 if lines >= 2 * rows else 0)] if lines else []
    scale = effort * min(1, (_REFERENCE_WEIGHTS / encoder_weights) ** 0.5)
    steps = max(200, 22 * rows**0.45)
    if not shares:
        steps = max(2 * steps, min(rows * 5 / _ENCODER_BATCH, 4000))
    round_steps = min(max(lines / 20, 60), 200)
    rounds = [
        Round(
            min(lines, round(scale * 4000)),
            share,
            math.ceil(effort * 2.5 * round_steps),
            math.ceil(scale * round_steps),
        )
        for share in shares
    ]
    tagger_steps = max(min(lines / 18, 900), min(rows / 4, 3000), 300)
    return Plan(math.ceil(effort * tagger_steps), math.ceil(max(effort * 150, scale * steps)), rounds)


def _anchors(rows: Sequence[Record]) -> list[Record]:
    """Return some rows of each intent, evenly spaced in the rows' order."""
    by_intent = defaultdict(list)
    for row in rows:
        by_intent[row["intent"]].append(row)
    by_intent.pop(None, None)
    return [row for group in by_intent.values() for row in group[:: max(1, len(group) // _ROWS_PER_INTENT)]]


def _start_from_prototypes(job: Job, learner: Learner, anchors: Sequence[Record]) -> None:
    """Point each intent's weights at the mean of its examples and its name, which is already a good classifier."""
    intents = learner.model.config.intents
    members = {intent: [" ".join(name_words(intent))] for intent in intents}
    for row in anchors:
        members[row["intent"]].append(row["text"])
    texts = sorted({text for group in members.values() for text in group})
    vectors = {reading.utterance.text: reading.vector for reading in read(job, learner, texts)}
    with torch.no_grad():
        for weights, group in zip(learner.model.encoder_heads.intent.weight, members.values(), strict=False):
            if found := [vectors[text] for text in group if text in vectors]:
                mean = torch.as_tensor(np.mean(found, 0))
                weights.copy_(_PROTOTYPE_LENGTH * mean / mean.norm())


def _expected_minutes(job: Job, learner: Learner, plan: Plan, encoder_weights: int, bf16: bool) -> int:
    sample = [learner.tokenizer.featurizer.read(row["text"]) for row in job.rows[:: max(1, len(job.rows) // 200)]]
    pieces, words = np.mean([(row.size, len(row.spans)) for row in sample], 0)
    steps = plan.steps + sum(stage.steps for stage in plan.rounds)
    tagger_steps = 5 * plan.tagger_steps + sum(stage.tagger_steps for stage in plan.rounds)
    encoder = 2 * encoder_weights * pieces * (3 * _ENCODER_BATCH * steps + sum(stage.lines for stage in plan.rounds))
    tagger = 3.5e6 * words * _TAGGER_BATCH * tagger_steps
    seconds = 1.5 * encoder / hardware.measure_flops(learner.model.device, bf16)
    seconds += 1.5 * tagger / hardware.measure_flops(learner.model.device, False)
    return math.ceil((seconds + 0.008 * (steps + tagger_steps)) / 60)
