"""What a recipe works with: the data, and a way to run one stage of training."""

import json
import math
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_model
from transformers import PrinterCallback, set_seed
from transformers.trainer import TRAINER_STATE_NAME
from transformers.utils import SAFE_WEIGHTS_NAME

from hf_slu.core.errors import SLUError, TooLongError
from hf_slu.core.record import Record
from hf_slu.data.splitting import Split, for_calibration
from hf_slu.models.hybrid import HybridModel
from hf_slu.models.modeling import Phase, labels_in
from hf_slu.models.tokenization import SLUTokenizer
from hf_slu.text.features import Featurizer
from hf_slu.text.vocabulary import choose_words
from hf_slu.training.arguments import SLUTrainingArguments
from hf_slu.training.calibrator import Estimate
from hf_slu.training.hardware import bf16_is_faster, has_gpu, processes
from hf_slu.training.inference import Reading, read
from hf_slu.training.progress import StageProgress
from hf_slu.training.trainer import SLUTrainer

from .settings import Settings
from .training_data import Intake
from .word_vectors import WordVectors, load_word_vectors

MIN_ROWS_TO_SELECT = 200  # on fewer validation rows, the best checkpoint is mostly the luckiest
_FEWEST_STEPS_TO_SAVE = 100
_SAVING, _FINISHED = "saving", "finished"


class Learner(NamedTuple):
    model: Any
    tokenizer: SLUTokenizer


@dataclass(kw_only=True)
class Job(Intake):
    """One run of a recipe. Stages keep checkpoints in `folder`, and one that finds its own there goes on from them."""

    folder: Path
    seed: int = 0
    encoder: str | None = None
    settings: Settings = field(default_factory=Settings)
    progress: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**31:
            raise SLUError(f"The seed must be between 0 and {2**31 - 1}.")
        self.processes = processes()
        self.progress = self.progress and self.processes.is_main_process
        self.has_slots = any(row["slots"] for row in self.rows)
        self.estimate: Estimate | None = None
        self._stages = 0

    def say(self, message: str) -> None:
        if self.progress:
            print(message, file=sys.stderr, flush=True)

    def scaled(self, size: float) -> int:
        """Return a number of steps or lines under the setting `effort`."""
        effort = self.settings.get("effort", 1.0)
        if not effort or effort < 0:
            raise SLUError(f"effort must be above 0, not {effort}.")
        return math.ceil(effort * size)

    @property
    def calibrates(self) -> bool:
        return self.settings.get("calibrate", True)

    def calibration_rows(self) -> tuple[Split, list[Record]]:
        """Return the rows to begin with and those that join later, and the rows to calibrate on."""
        return for_calibration(self.rows, self.validation) if self.calibrates else (Split(self.rows, []), [])

    def on_main_process(self, action: Callable[[], object]) -> None:
        """Have one process do something to the disk, while the others wait."""
        self.processes.wait_for_everyone()
        if self.processes.is_main_process:
            action()
        self.processes.wait_for_everyone()

    def check_lengths(self, featurizer: Featurizer) -> None:
        """Refuse a labeled row that the model cannot read, before any time is spent."""
        for text, where in self.origins.items():
            try:
                featurizer.read(text)
            except TooLongError as error:
                raise SLUError(f"{where}: {error}") from None

    @property
    def has_fast_hardware(self) -> bool:
        """Whether an encoder trains at least twice as fast as on a CPU in float32."""
        return has_gpu() or self.settings.get("bf16", bf16_is_faster())

    def uses_bf16(self, learner: Learner) -> bool:
        """Only an encoder's products are large enough to gain from it."""
        return isinstance(learner.model, HybridModel) and self.settings.get("bf16", bf16_is_faster())

    def labeling(self, learner: Learner) -> torch.autocast:
        """Return the context for labeling many lines. Calibration stays outside it, as predictions are float32."""
        return torch.autocast(learner.model.device.type, torch.bfloat16, enabled=self.uses_bf16(learner))

    def read(self, learner: Learner, texts: Sequence[str], description: str | None = None) -> list[Reading]:
        with self.labeling(learner):
            return read(learner.model, learner.tokenizer.featurizer, texts, description if self.progress else None)

    def new_learner(
        self, model_class: Any, config: dict[str, Any], log_words: bool, featurizer: Featurizer, **parts: Any
    ) -> Learner:
        """Build an untrained model and its tokenizer. Only one that will learn from the logs needs their words."""
        featurizer.add_words(choose_words(self.rows, self.logs if log_words else []))
        self.check_lengths(featurizer)
        featurizer.lexicon.update(self.lexicon)
        config = config | self.settings.for_fields(model_class.config_class)
        built = model_class.config_class(**config | {"vocab_size": len(featurizer.ids)})
        built.add_labels(*labels_in(self.rows))
        set_seed(self.seed + self._stages)
        return Learner(model_class(built, **parts).to(self.processes.device), SLUTokenizer(featurizer=featurizer))

    def new_recurrent_learner(
        self, model_class: Any, config: dict[str, Any], log_words: bool, word_vectors: str | None = None
    ) -> Learner:
        """As `new_learner`, starting from `word_vectors` or from those that the settings name."""
        vectors = WordVectors(Featurizer())
        if source := self.settings.get("word_vectors", word_vectors):
            self.say(f"Word vectors from {source}.")
            vectors = load_word_vectors(str(source), choose_words(self.rows, self.logs if log_words else []))
        learner = self.new_learner(model_class, config | vectors.config, log_words, vectors.featurizer)
        vectors.copy_into(learner.model.embeddings)
        return learner

    def fit(
        self,
        learner: Learner,
        description: str,
        steps: int,
        rows: Sequence[Record] | None = None,
        phases: Sequence[Phase] | None = None,
        select: bool = False,
        calibrate: bool = False,
        **arguments: Any,
    ) -> None:
        """Train `learner` in place. With `select`, the validation rows choose among its checkpoints."""
        self._stages += 1
        folder = self.folder / f"stage-{self._stages}"
        select = select and len(self.validation) >= MIN_ROWS_TO_SELECT
        args = self._arguments(folder, steps, select, arguments)
        args.calibrate &= calibrate
        self.settings.check_all_taken()
        trainer = SLUTrainer(
            learner.model,
            args,
            processing_class=learner.tokenizer,
            train_dataset=self.rows if rows is None else rows,
            eval_dataset=self.validation if self.validation and (select or calibrate) else None,
            unlabeled_dataset=self.logs,
            phases=phases,
            callbacks=[StageProgress(description, self.progress)],
        )
        trainer.remove_callback(PrinterCallback)
        if (folder / _FINISHED).exists():
            load_model(learner.model, folder / _FINISHED / SAFE_WEIGHTS_NAME)
            return
        trainer.train(_last_whole_checkpoint(folder))
        self.estimate = trainer.estimate or self.estimate
        trainer.accelerator.unwrap_model(learner.model, keep_fp32_wrapper=False)  # users get it in float32
        trainer.save_model(str(folder / _SAVING))
        self.on_main_process(lambda: _mark_finished(folder))

    def _arguments(self, folder: Path, steps: int, select: bool, arguments: dict[str, Any]) -> SLUTrainingArguments:
        chosen = arguments | self.settings.for_fields(SLUTrainingArguments)
        defaults: dict[str, Any] = {
            "output_dir": str(folder),
            "max_steps": -1 if "num_train_epochs" in chosen else steps,
            "seed": self.seed + 1000 * self._stages,
            "use_cpu": not has_gpu(),
            "save_steps": 1 / 3 if select or "num_train_epochs" in chosen else max(steps // 3, _FEWEST_STEPS_TO_SAVE),
            "save_total_limit": 2,
            "disable_tqdm": True,
            "report_to": "none",
        }
        if select:
            has_slots = any(row["slots"] for row in self.validation)
            defaults |= {
                "eval_strategy": "steps",
                "eval_steps": 1 / 3,
                "load_best_model_at_end": True,
                "metric_for_best_model": "slot_f1" if has_slots else "exact_match",
            }
        try:
            return SLUTrainingArguments(**defaults | chosen)
        except ValueError as error:
            raise SLUError(str(error)) from None


def _mark_finished(folder: Path) -> None:
    (folder / _SAVING).rename(folder / _FINISHED)
    for checkpoint in folder.glob("checkpoint-*"):
        shutil.rmtree(checkpoint)


def _last_whole_checkpoint(folder: Path) -> str | None:
    """`Trainer` writes its state last, so a checkpoint whose state can be read was not cut short."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.rpartition("-")[2])):
        try:
            json.loads((checkpoint / TRAINER_STATE_NAME).read_bytes())
        except (FileNotFoundError, ValueError):
            continue
        return str(checkpoint)
    return None
