"""What a recipe works with: the data, and a way to run one stage of training."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from accelerate import PartialState
from safetensors.torch import load_model
from transformers import PrinterCallback, set_seed
from transformers.trainer import TRAINER_STATE_NAME
from transformers.utils import SAFE_WEIGHTS_NAME

from hf_slu.data.logs import LogSample
from hf_slu.models.configuration import SLUConfig
from hf_slu.models.errors import SLUError, TooLongError
from hf_slu.models.features import Featurizer
from hf_slu.models.lexicon import Lexicon
from hf_slu.models.modeling import Phase, labels_in
from hf_slu.models.schema import Record
from hf_slu.models.tokenization import SLUTokenizer

from .arguments import SLUTrainingArguments
from .hardware import has_accelerator
from .progress import StageProgress
from .trainer import SLUTrainer
from .vocabulary import choose_words

MIN_ROWS_TO_SELECT = 200  # on fewer validation rows, the best checkpoint is mostly the luckiest
_SAVING, _FINISHED = "saving", "finished"


class Learner(NamedTuple):
    model: Any
    tokenizer: SLUTokenizer


@dataclass
class Job:
    """One run of a recipe.

    Attributes:
        folder: Where stages keep their checkpoints. A stage that finds its own there goes on from them.
        origins: The file and line of each labeled text, for messages.
        settings: The user's overrides: fields of a model's config or of `SLUTrainingArguments`, or
            a recipe's own options.
    """

    rows: list[Record]
    logs: LogSample
    validation: list[Record]
    folder: Path
    seed: int = 0
    encoder: str | None = None
    lexicon: Lexicon = field(default_factory=Lexicon)
    settings: dict[str, Any] = field(default_factory=dict)
    progress: bool = True
    origins: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.processes = PartialState(cpu=not has_accelerator())
        self.progress = self.progress and self.processes.is_main_process
        self.has_slots = any(row["slots"] for row in self.rows)
        self._stages = 0
        self._known_settings = {one.name for one in fields(SLUTrainingArguments)}

    def say(self, message: str) -> None:
        if self.progress:
            print(message, file=sys.stderr, flush=True)

    def on_main_process(self, action: Callable[[], object]) -> None:
        """Have one process do something to the disk, while the others wait."""
        self.processes.wait_for_everyone()
        if self.processes.is_main_process:
            action()
        self.processes.wait_for_everyone()

    def option(self, name: str, default: Any) -> Any:
        """Return one of the recipe's own settings. Read them all before the first stage."""
        self._known_settings.add(name)
        _check_type(name, self.settings.get(name, default), default)
        return self.settings.get(name, default)

    def new_learner(
        self, model_class: Any, config: dict[str, Any], featurizer: Featurizer | None = None, **parts: Any
    ) -> Learner:
        """Build an untrained model and its tokenizer for this data."""
        tokenizer = SLUTokenizer(featurizer=featurizer)
        tokenizer.add_words(choose_words(self.rows, self.logs))
        tokenizer.featurizer.lexicon.update(self.lexicon)
        names = {one.name for one in fields(model_class.config_class)}
        self._known_settings |= names
        overrides = {name: value for name, value in self.settings.items() if name in names}
        for name, value in overrides.items():
            _check_type(name, value, getattr(model_class.config_class, name, None))
        built: SLUConfig = model_class.config_class(vocab_size=len(tokenizer), **config | overrides)
        built.add_labels(*labels_in(self.rows))
        set_seed(self.seed + self._stages)
        return Learner(model_class(built, **parts).to(self.processes.device), tokenizer)

    def fit(
        self,
        learner: Learner,
        description: str,
        steps: int,
        rows: Sequence[Record] | None = None,
        phases: Sequence[Phase] | None = None,
        select: bool = False,
        **arguments: Any,
    ) -> None:
        """Train `learner` in place. With `select`, the validation rows choose among late checkpoints."""
        if unknown := sorted(set(self.settings) - self._known_settings):
            raise SLUError(f"This recipe has no setting {', '.join(map(repr, unknown))}. See docs/recipes.md.")
        if not steps:
            return
        self._stages += 1
        folder = self.folder / f"stage-{self._stages}"
        select = select and len(self.validation) >= MIN_ROWS_TO_SELECT
        _check_lengths(learner.tokenizer.featurizer, self.origins if self._stages == 1 else {})
        trainer = SLUTrainer(
            learner.model,
            self._arguments(folder, steps, select, arguments),
            processing_class=learner.tokenizer,
            train_dataset=self.rows if rows is None else rows,
            eval_dataset=self.validation if select else None,
            unlabeled_dataset=self.logs,
            phases=phases,
            callbacks=[StageProgress(description, self.progress)],
        )
        trainer.remove_callback(PrinterCallback)
        if (folder / _FINISHED).exists():
            load_model(learner.model, folder / _FINISHED / SAFE_WEIGHTS_NAME)
            return
        trainer.train(_last_whole_checkpoint(folder))
        trainer.accelerator.unwrap_model(learner.model, keep_fp32_wrapper=False)  # or each stage adds a wrapper
        trainer.save_model(str(folder / _SAVING))
        self.on_main_process(lambda: _mark_finished(folder))

    def _arguments(self, folder: Path, steps: int, select: bool, arguments: dict[str, Any]) -> SLUTrainingArguments:
        names = {one.name for one in fields(SLUTrainingArguments)}
        chosen = (
            {"max_steps": steps} | arguments | {name: value for name, value in self.settings.items() if name in names}
        )
        if "num_train_epochs" in chosen:
            chosen["max_steps"] = -1
        defaults = {
            "output_dir": str(folder),
            "seed": self.seed + 1000 * self._stages,
            "use_cpu": not has_accelerator(),
            "save_steps": 0.125 if select else 0.34,
            "save_total_limit": 2,
            "disable_tqdm": True,
            "report_to": "none",
        }
        if select:
            defaults |= {
                "eval_strategy": "steps",
                "eval_steps": 0.125,
                "load_best_model_at_end": True,
                "metric_for_best_model": "slot_f1" if any(row["slots"] for row in self.validation) else "exact_match",
            }
        for name, value in chosen.items():
            _check_type(name, value, getattr(SLUTrainingArguments, name, None))
        try:
            return SLUTrainingArguments(**defaults | chosen)
        except ValueError as error:
            raise SLUError(str(error)) from None


def _check_lengths(featurizer: Featurizer, origins: dict[str, str]) -> None:
    for text, where in origins.items():
        try:
            featurizer.read(text)
        except TooLongError as error:
            raise SLUError(f"{where}: {error}") from None


def _check_type(name: str, value: Any, default: Any) -> None:
    """transformers accepts a value of any type, and fails much later or not at all."""
    if isinstance(default, int | float) and not isinstance(value, int | float | None):
        raise SLUError(f"The setting {name} needs a value like {json.dumps(default)}, not {value!r}.")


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
