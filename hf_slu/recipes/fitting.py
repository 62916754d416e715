"""The stage that trains: one run of `SLUTrainer`, which goes on from its checkpoint if it finds one."""

import json
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from transformers import PrinterCallback
from transformers.trainer import TRAINER_STATE_NAME
from transformers.utils import SAFE_WEIGHTS_NAME

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.edits.chance import Editor, OneOf
from hf_slu.models.loading import Checkpoint
from hf_slu.models.modeling import Phase
from hf_slu.training.arguments import SLUTrainingArguments
from hf_slu.training.hardware import on_main_process, processes
from hf_slu.training.progress import StageProgress
from hf_slu.training.streams import POOL_ROWS
from hf_slu.training.trainer import SLUTrainer

from .runner import Run, Stage

MIN_ROWS_TO_SELECT = 200  # on fewer validation rows, the best checkpoint is mostly the luckiest
_FEWEST_STEPS_TO_SAVE = 100
_FEWEST_SHARED_STEPS = 300  # a model needs about so many updates, however many rows each one sees
_SAVING, _FINISHED = "saving", "finished"


@dataclass(frozen=True)
class Fit:
    """A stage's training. `--set` overrides its arguments.

    Attributes:
        rows: Chooses the rows; by default the labeled ones.
        phases: The updates of a step; by default the model's own.
        trains_encoder: Whether the stage is worth running in bf16.
        frozen_lower_half: Whether only the encoder's upper layers move.
        roughness: A factor on the shares of rows that get noise, or become part of a conversation.
        selects: Whether validation rows choose among three checkpoints.
        calibrates: Whether the trainer holds rows out and calibrates, as a recipe of one stage needs.
        arguments: Further `SLUTrainingArguments`.
    """

    steps: int
    learning_rate: float
    batch_size: int
    swap_rate: float | None = None
    rows: Callable[[Run], Sequence[Record]] = lambda run: run.rows
    phases: Callable[[Any], Sequence[Phase]] = lambda model: model.phases()
    trains_encoder: bool = False
    frozen_lower_half: bool = False
    roughness: float = 1
    selects: bool = False
    calibrates: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)

    def titled(self, title: str) -> Stage:
        return Stage(title, self._run)

    def _run(self, run: Run) -> None:
        model, tokenizer = run.checkpoint
        run.fits_begun += 1
        folder = run.folder / f"stage-{run.fits_begun}"
        if (folder / _FINISHED).exists():
            # Not by safetensors' `load_model`, which refuses an LSTM on a GPU, whose weights share their memory.
            model.load_state_dict(load_file(folder / _FINISHED / SAFE_WEIGHTS_NAME))
            return
        args, rows = self._arguments(run, folder), list(self.rows(run))
        if self.trains_encoder and args.max_steps > 0:  # a short epoch has too few rows to make batches of even length
            rows *= max(1, POOL_ROWS // len(rows))
        with model.lower_half_frozen(self.frozen_lower_half):
            trainer = _StageTrainer(
                model,
                args,
                processing_class=tokenizer,
                train_dataset=rows,
                eval_dataset=(run.data.validation or None) if args.load_best_model_at_end or args.calibrate else None,
                unlabeled_dataset=run.data.logs,
                phases=self.phases(model),
                edits=run.edits,
                roughness=self.roughness,
                callbacks=[StageProgress(run.stage_title, run.progress)],
            )
            trainer.remove_callback(PrinterCallback)
            trainer.train(_last_whole_checkpoint(folder))
        run.estimate = trainer.estimate or run.estimate
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)  # users get it in float32
        trainer.save_model(str(folder / _SAVING))
        on_main_process(lambda: _mark_finished(folder))

    def _arguments(self, run: Run, folder: Path) -> SLUTrainingArguments:
        overrides = run.settings.overrides_of(SLUTrainingArguments)
        by_epochs, steps = "num_train_epochs" in overrides, steps_for_each(self.steps, processes().num_processes)
        selects = self.selects and len(run.data.validation) >= MIN_ROWS_TO_SELECT
        chosen: dict[str, Any] = {
            "output_dir": str(folder),
            "max_steps": -1 if by_epochs else steps,
            "learning_rate": self.learning_rate,
            "per_device_train_batch_size": self.batch_size,
            "value_swap_rate": self.swap_rate,
            "bf16": self.trains_encoder and run.uses_bf16,
            "calibrate": self.calibrates and run.settings.calibrate,
            "seed": run.seed + 1000 * run.fits_begun,
            "use_cpu": run.device.type == "cpu",
            "save_steps": 1 / 3 if selects or by_epochs else max(steps // 3, _FEWEST_STEPS_TO_SAVE),
            "save_total_limit": 2,
            "disable_tqdm": True,
            "report_to": "none",
        }
        if selects:
            has_slots = any(row["slots"] for row in run.data.validation)
            chosen |= {
                "eval_strategy": "steps",
                "eval_steps": 1 / 3,
                "load_best_model_at_end": True,
                "metric_for_best_model": "slot_f1" if has_slots else "exact_match",
            }
        try:
            return SLUTrainingArguments(**chosen | self.arguments | overrides)
        except ValueError as error:
            raise SLUError(str(error)) from None


def tagging_only(model: Any) -> list[Phase]:
    return model.phases()[:1]


def steps_for_each(steps: int, process_count: int) -> int:
    """Each process brings a batch of its own, so together they see as many rows in fewer steps."""
    return max(math.ceil(steps / process_count), min(steps, _FEWEST_SHARED_STEPS))


class _StageTrainer(SLUTrainer):
    """A run has checked its data and fitted the model to it once, for all its stages."""

    def __init__(self, *args: Any, roughness: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.roughness = roughness

    def _roughening(self) -> list[Editor]:
        edits = super()._roughening()
        return edits if self.roughness == 1 else [OneOf((edit, self.roughness)) for edit in edits]

    def _read_rows(self, labeled: Any) -> list[Record]:
        return list(labeled)

    def _align(self, checkpoint: Checkpoint, rows: list[Record]) -> list[Record]:
        return rows

    def _grow_to_fit(self, checkpoint: Checkpoint, rows: list[Record], unlabeled: Any, reads_logs: bool) -> list[str]:
        return unlabeled


def _mark_finished(folder: Path) -> None:
    (folder / _SAVING).rename(folder / _FINISHED)
    for checkpoint in folder.glob("checkpoint-*"):
        shutil.rmtree(checkpoint)


def _last_whole_checkpoint(folder: Path) -> str | None:
    """`Trainer` writes its state last, so a checkpoint whose state can be read was not cut short."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.rpartition("-")[2])):
        try:
            json.loads((checkpoint / TRAINER_STATE_NAME).read_bytes())
        except FileNotFoundError, ValueError:
            continue
        return str(checkpoint)
    return None
