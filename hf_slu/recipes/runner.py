"""Run a recipe's stages. Resuming, progress and the order of calibration are here, so no recipe has code for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted, say
from hf_slu.core.nesting import intent_names
from hf_slu.core.record import Record
from hf_slu.data.edits.chance import Editor
from hf_slu.data.splitting import Split, unseen_rows
from hf_slu.models.hybrid import HybridModel
from hf_slu.models.loading import Checkpoint
from hf_slu.teaching.realignment import realign
from hf_slu.text.fingerprints import Fingerprints
from hf_slu.training.calibrator import Calibrator, Estimate
from hf_slu.training.hardware import bf16_is_faster, processes
from hf_slu.training.inference import RawScores
from hf_slu.training.value_learning import learn_values

from .settings import Settings
from .training_data import TrainingData


class Stage(NamedTuple):
    title: str
    action: Callable[[Run], None]


class Recipe(NamedTuple):
    """Its stages for some data, and what `--set` may name: settings of its own, and the fields of its configs.

    One that `is_flat` learns one intent a row and the innermost slots, without contexts.
    """

    stages: Callable[[Run], list[Stage]]
    settings: Sequence[str] = ()
    configs: Sequence[Any] = ()
    is_flat: bool = False


@dataclass
class Run:
    """What the stages work on.

    Attributes:
        checkpoint: The model that is being trained.
        rows: The labeled rows that it may learn now. Held-out ones join in the stage `MEASURE`.
        scored: The log lines that self-training labels, with their scores.
        taught: The rows that the last teaching stage made.
        edits: What varies the rows in training, besides value swapping.
        calibrator: None where a stage calibrates by itself, or nothing does.
    """

    data: TrainingData
    settings: Settings
    folder: Path
    device: torch.device
    seed: int = 0
    encoder: str | None = None
    progress: bool = True
    checkpoint: Checkpoint = field(init=False)
    rows: list[Record] = field(default_factory=list)
    scored: list[RawScores] = field(default_factory=list)
    taught: list[Record] = field(default_factory=list)
    edits: Sequence[Editor] = ()
    calibrator: Calibrator | None = None
    estimate: Estimate | None = None
    stage_title: str = ""
    fits_begun: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**31:
            raise SLUError(f"The seed must be between 0 and {2**31 - 1}.")
        self.progress = self.progress and processes().is_main_process

    def say(self, message: str) -> None:
        if self.progress:
            say(message)

    def leave_out_of_validation(self, model: str | Path) -> None:
        """Drop the validation rows that a saved model was trained on."""
        unseen = unseen_rows(self.data.validation, [], Fingerprints(model).has_row)
        if known := len(self.data.validation) - len(unseen):
            self.say(f"Left {counted(known, 'training row')} of {model} out of the validation rows.")
        self.data.validation = unseen

    @property
    def bar_title(self) -> str | None:
        return self.stage_title if self.progress else None

    @property
    def late_rows(self) -> list[Record]:
        """Those that are held out until the stage `MEASURE`."""
        return self.calibrator.split.held_out if self.calibrator else []

    @property
    def uses_bf16(self) -> bool:
        """Only an encoder's products are large enough to gain from it."""
        wanted = bf16_is_faster(self.device) if self.settings.bf16 is None else self.settings.bf16
        return wanted and isinstance(self.checkpoint.model, HybridModel)

    def labeling_precision(self) -> torch.autocast:
        """For labeling many lines. Calibration stays outside it, as predictions are float32."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.uses_bf16)


def run_stages(run: Run, stages: Sequence[Stage]) -> None:
    """Each stage is a function of the seed and the stages before it. So a resumed run simply goes through all again."""
    for stage in stages:
        run.stage_title = stage.title
        stage.action(run)


def start(make: Callable[[Run], Checkpoint], holds_out: bool = True) -> Stage:
    """Begin with the model that `make` returns. Unless its one stage calibrates it, `MEASURE` and `FINISH` follow."""

    def action(run: Run) -> None:
        run.checkpoint, data = make(run), run.data
        calibrates = holds_out and run.settings.calibrate
        run.calibrator = Calibrator(run.checkpoint, data.rows, data.validation, data.logs) if calibrates else None
        _learn_from(run, (run.calibrator.split if run.calibrator else Split(data.rows, [])).kept)

    return Stage("Starting", action)


def _realign(run: Run) -> None:
    if (calls := run.data.calls) and any(one.unplaced for one in calls.aligner.alignments):
        realign(run.checkpoint, calls.aligner)
        calls.refresh(run.data.rows)
        learn_values(run.checkpoint.featurizer, run.data.rows)
        run.say(f"With the model's help: {calls.progress()}")


def _measure(run: Run) -> None:
    if run.calibrator:
        run.calibrator.scope.edits = run.edits
        run.calibrator.measure()
        run.estimate = run.calibrator.estimate
    _learn_from(run, run.data.rows)


def _finish(run: Run) -> None:
    if run.calibrator:
        own_intents = run.data.schema.intents
        run.calibrator.finish([row for row in run.taught if not set(intent_names(row)) <= set(own_intents)])
        if share := run.calibrator.scope.off_topic:
            run.say(f"About {share:.0%} of the logs look out of scope, so the model flags that much of such traffic.")


def _learn_from(run: Run, rows: list[Record]) -> None:
    run.rows = rows
    run.checkpoint.model.adapt_to(rows, len(run.checkpoint.tokenizer))


REALIGN = Stage("Aligning", _realign)  # finds more of the spans of logged arguments
MEASURE = Stage("Measuring", _measure)  # scores the held-out rows, which may be learned from then on
FINISH = Stage("Calibrating", _finish)
