"""The stages in which the default model learns from its own labels of the logs.

The encoder is slow, so it reads the lines once and learns them once. The rounds between run on the tagger alone.
"""

from dataclasses import replace
from functools import partial

from hf_slu.core.record import Record, real_rows
from hf_slu.models.hybrid import TAGGER_ONLY
from hf_slu.models.modeling import Phase
from hf_slu.teaching.pseudo_labels import label, mixed, surest, with_rare_slots_repeated, without_several_requests
from hf_slu.training.inference import score_texts

from .fitting import Fit
from .plan import SelfTraining
from .runner import Run, Stage

_SWAP_RATE = 0.4


def stages(plan: SelfTraining, encoder: Fit) -> list[Stage]:
    """`encoder` is how the whole model has learned the labeled rows."""
    if not plan.rounds:
        return []
    tagger = Fit(plan.steps, 4e-3, 32, _SWAP_RATE, _taught_and_labeled, lambda model: [Phase(TAGGER_ONLY)])
    taught = replace(encoder, steps=plan.steps, rows=_taught_and_labeled, swap_rate=_SWAP_RATE, frozen_lower_half=True)
    # The model's own labels carry its mistakes, so the real ones have the last word.
    closing = replace(
        taught,
        steps=plan.closing_steps,
        rows=encoder.rows,
        learning_rate=encoder.learning_rate / 2,
        selects=True,
        arguments=encoder.arguments | {"encoder_learning_rate": encoder.arguments["encoder_learning_rate"] / 2},
    )
    rounds = [Stage("Labeling the logs", partial(_label, lines=plan.lines)), tagger.titled("Tagger, on the logs")]
    rounds += [Stage("Labeling again", _label_again), tagger.titled("Tagger, again")] * (plan.rounds - 1)
    tempering = Stage("Tempering", partial(_temper, extent=plan.extent))
    return [*rounds, taught.titled("Encoder, on the logs"), closing.titled("Closing"), tempering]


def _label(run: Run, lines: int) -> None:
    with run.labeling_precision():
        scored = score_texts(run.checkpoint, run.data.logs[:lines], run.bar_title)
    if run.calibrator:  # teaching off-topic lines would put them in scope, and their words among the slots' values
        scored = run.calibrator.scope.on_topic(scored, run.rows)
    run.scored = without_several_requests(run.checkpoint, scored)
    _teach(run)


def _label_again(run: Run) -> None:
    """The tagger has now seen how all lines are worded, so its scores count as much as the first ones."""
    turns = [one.utterance.turn for one in run.scored]
    newer = score_texts(run.checkpoint, turns, scorer=run.checkpoint.model.tagger_scores)
    pairs = zip(run.scored, newer, strict=True)
    run.scored = [old._replace(tag_scores=(old.tag_scores + new.tag_scores) / 2) for old, new in pairs]
    _teach(run)


def _teach(run: Run) -> None:
    run.taught = surest(label(run.checkpoint, run.scored, real_rows(run.rows)))


def _temper(run: Run, extent: float) -> None:
    if run.calibrator:
        run.calibrator.temper(extent)


def _taught_and_labeled(run: Run) -> list[Record]:
    return mixed(with_rare_slots_repeated(run.taught), run.rows)
