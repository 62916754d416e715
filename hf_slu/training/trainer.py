"""A `Trainer` that takes records and runs a model's update phases."""

import copy
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import extract_model_from_parallel
from torch import Tensor, nn
from torch.utils.data import DataLoader
from transformers import set_seed
from transformers.trainer_utils import get_last_checkpoint

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted
from hf_slu.core.record import Record, real_rows
from hf_slu.data.edits.chance import Editor
from hf_slu.data.edits.swapping import ValueSwapper
from hf_slu.data.loading import read_held_out
from hf_slu.data.logs import sample_logs
from hf_slu.data.splitting import Split, unseen_rows
from hf_slu.evaluation.tag_scores import best_labels, score_tags
from hf_slu.models.loading import Checkpoint
from hf_slu.models.modeling import Phase, SLUPredictor
from hf_slu.parsing.bio import IGNORED
from hf_slu.parsing.slots import SlotCoder
from hf_slu.text.fingerprints import Fingerprints

from .arguments import SLUTrainingArguments
from .calibrator import Calibrating, Calibrator, Estimate
from .collation import SLUCollator
from .conversation import conversation_edit
from .phases import PhaseRunner, encoder_depths, moved_parameters
from .preparation import grow, learnable, open_model, training_rows, with_calls_aligned
from .publishing_trainer import PublishingTrainer
from .streams import LabeledStream, Passthrough
from .value_learning import values_to_swap_in

_TRANSITION_RATE = 4.0  # transitions must travel several nats, and other weights a fraction of one
_HELD_OUT_UNTIL = 0.7  # of a run; by then the model is nearly as sure as it will be


class SLUTrainer(PublishingTrainer):
    """Trains any hf-slu model. The stock loop makes each step's first update, and a callback the others.

    New intents, slots and words in the data are added to `model` and `processing_class` in place.
    Confidences and scope are fitted anew: on `eval_dataset`, or else on rows that join training late.

    Args:
        model: A model of hf-slu, or an encoder to build one on: loaded, or by its Hub id or folder.
        train_dataset: A list, a `datasets.Dataset` or anything else that `read_records` takes. So is `eval_dataset`.
        unlabeled_dataset: Strings, or rows with a `text`.
        phases: The updates of a step, if not those of `model.phases()`.
        edits: Functions of a row and a `random.Random`, which return the row as it is to be trained on this time.
    """

    def __init__(
        self,
        model: Any,
        args: SLUTrainingArguments | None = None,
        *,
        processing_class: Any = None,
        train_dataset: Iterable[Any] | None = None,
        eval_dataset: Any = None,
        unlabeled_dataset: Iterable[Any] | None = None,
        phases: Sequence[Phase] | None = None,
        edits: Sequence[Editor] = (),
        **kwargs: Any,
    ) -> None:
        args = copy.copy(args) if args else SLUTrainingArguments("tmp_trainer")
        if not isinstance(args, SLUTrainingArguments):
            raise SLUError(
                "Use hf_slu.SLUTrainingArguments. It takes all that TrainingArguments does, with other rates."
            )
        rows = self._read_rows(train_dataset)
        set_seed(args.seed)  # for the heads of a new model
        model, processing_class = checkpoint = open_model(model, processing_class, rows)
        rows = learnable(model, self._align(checkpoint, rows))
        _release(model)
        all_phases: Sequence[Phase] = phases or model.phases()
        self.first_phase, *later = all_phases
        self.featurizer, self.edits = processing_class.featurizer, edits
        reads_logs = any(phase.stream != "labeled" for phase in later)  # else their words would stay untrained
        logs = self._grow_to_fit(checkpoint, rows, unlabeled_dataset, reads_logs)
        eval_dataset = self._without_training_rows(eval_dataset, rows, Fingerprints(model.name_or_path))
        self.collator = SLUCollator(model, processing_class)
        if args.max_steps <= 0 and args.num_train_epochs < 0:
            args.max_steps = default_steps(len(rows), args.train_batch_size * args.world_size)
        if isinstance(model, SLUPredictor) and "compute_metrics" not in kwargs:
            kwargs["compute_metrics"] = lambda result: score_tags(
                result.predictions, result.label_ids, self.collator.intents.out_of_scope
            )
            kwargs["preprocess_logits_for_metrics"] = self._decode
        kwargs.setdefault("data_collator", self.collator)
        super().__init__(
            model,
            args,
            train_dataset=rows or None,
            eval_dataset=eval_dataset,
            processing_class=processing_class,
            **kwargs,
        )
        self.log_lines = len(logs)
        self.trained_parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        labeled_texts = dict.fromkeys(row["text"] for row in real_rows(rows))
        self.phase_runner = PhaseRunner(self, later, {"text": [*labeled_texts, *logs], "unlabeled": logs})
        self.callback_handler.callbacks.insert(0, self.phase_runner)  # other callbacks see whole steps
        self._losses: dict[str, list[Tensor]] = defaultdict(list)
        self.split, self.calibrating = Split(rows, []), None
        if args.calibrate and rows and isinstance(model, SLUPredictor):
            if isinstance(eval_dataset, Mapping):
                eval_dataset = next(iter(eval_dataset.values()))
            validation = [] if eval_dataset is None else read_held_out(eval_dataset)
            calibrator = Calibrator(checkpoint, rows, validation, logs)
            self.split, self.calibrating = calibrator.split, Calibrating(calibrator)
            self.callback_handler.callbacks.insert(1, self.calibrating)

    def _read_rows(self, labeled: Any) -> list[Record]:
        return [] if labeled is None else training_rows(labeled)

    def _align(self, checkpoint: Checkpoint, rows: list[Record]) -> list[Record]:
        return with_calls_aligned(checkpoint, rows)

    def _grow_to_fit(self, checkpoint: Checkpoint, rows: list[Record], unlabeled: Any, reads_logs: bool) -> list[str]:
        """Add the data's labels and words, and return the lines that the model can read."""
        logs = sample_logs(() if unlabeled is None else unlabeled)
        grow(checkpoint, rows, logs if reads_logs else [])
        return list(filter(self.featurizer.can_read, logs))

    def _without_training_rows(self, eval_dataset: Any, rows: Sequence[Record], earlier: Fingerprints) -> Any:
        """Evaluating on training rows alone is a choice, and the card says so. Among others, they are a mistake."""
        if eval_dataset is None or isinstance(eval_dataset, Mapping):
            return eval_dataset
        given = read_held_out(eval_dataset)
        unseen = unseen_rows(given, rows, earlier.has_row)
        self.scored_on_training = not unseen
        if 0 < len(unseen) < len(given):
            warnings.warn(
                f"Left {counted(len(given) - len(unseen), 'training row')} out of eval_dataset.", stacklevel=3
            )
        return unseen or given

    @property
    def estimate(self) -> Estimate | None:
        """After training, the scores on the rows that calibration used, from before any of them were trained on."""
        return self.calibrating.calibrator.estimate if self.calibrating else None

    def train(self, resume_from_checkpoint: str | bool | None = None, **kwargs: Any) -> Any:
        folder = get_last_checkpoint(self.args.output_dir) if resume_from_checkpoint is True else resume_from_checkpoint
        self.phase_runner.resume_folder = Path(folder) if folder else None
        return super().train(resume_from_checkpoint, **kwargs)

    def get_train_dataloader(self) -> DataLoader:
        if not self.train_dataset:
            raise SLUError("There are no rows to train on. Pass records as train_dataset.")
        args, rows = self.args, self.train_dataset
        step_rows = self._train_batch_size * args.gradient_accumulation_steps * args.world_size
        seed = args.seed if args.data_seed is None else args.data_seed
        swap_rate = args.value_swap_rate
        if swap_rate is None:
            swap_rate = 0.5 if self.featurizer.lexicon else 0
        epochs = args.max_steps / math.ceil(len(rows) / step_rows) if args.max_steps > 0 else args.num_train_epochs
        return_epoch = max(0, min(int(_HELD_OUT_UNTIL * epochs), int(epochs) - 1))
        if self.calibrating and self.split.held_out:
            self.calibrating.epoch = return_epoch + (len(self.split.kept) - 2 * step_rows) / len(rows)
        listed = values_to_swap_in(self.featurizer.declared, self.featurizer.lexicon, self.split.kept)
        swapping = [ValueSwapper(self.split.kept, swap_rate, listed)] if swap_rate else []
        stream = LabeledStream(
            self.split,
            return_epoch,
            self.featurizer,
            [*swapping, *self._roughening()],
            step_rows if args.group_rows_by_length else 1,
            seed,
            lambda: int(self.state.epoch or 0),
        )
        loader = DataLoader(
            Passthrough(len(rows)),
            self._train_batch_size,
            sampler=stream,
            collate_fn=self.data_collator,
            drop_last=args.dataloader_drop_last,
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
            generator=torch.Generator(),  # or each epoch's start would draw from the stream that dropout uses
        )
        return self.accelerator.prepare(loader)

    def _roughening(self) -> list[Editor]:
        config = self.model.config
        conversation = [conversation_edit(config, self.split.kept)] if config.converses else []
        return [*conversation, *self.edits]

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        if isinstance(eval_dataset, str):
            eval_dataset = self.eval_dataset[eval_dataset]
        rows = self.eval_dataset if eval_dataset is None else eval_dataset
        return super().get_eval_dataloader(None if rows is None else read_held_out(rows))

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader:
        return super().get_test_dataloader(read_held_out(test_dataset))

    def create_optimizer(self, model: nn.Module | None = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            self.optimizer: torch.optim.Optimizer | None = self.build_optimizer(self.first_phase)
        return self.optimizer

    def build_optimizer(self, phase: Phase) -> torch.optim.Optimizer:
        """Return an optimizer of the kind that the arguments name, over one phase's parameters."""
        args, decayed = self.args, set(self.get_decay_parameter_names(self.model))
        rates = {"encoder": args.encoder_learning_rate / (args.learning_rate or 1), "crf": _TRANSITION_RATE}
        rates |= dict(zip(phase.modules, phase.rates, strict=False))
        groups: dict[tuple[float, bool], list[nn.Parameter]] = {(1.0, True): []}  # the first group's rate is logged
        depths = encoder_depths(self.model)
        for name, parameter in moved_parameters(self.model, phase).items():
            rate = rates.get(name.split(".")[0], 1.0) * args.encoder_layer_decay ** depths.get(name, 0)
            groups.setdefault((rate, name in decayed), []).append(parameter)
        optimizer_class, settings = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(args)
        return optimizer_class(
            [
                {"params": params, "lr": args.learning_rate * rate, "relative_rate": rate}
                | {"weight_decay": args.weight_decay * decays}
                for (rate, decays), params in groups.items()
            ],
            **settings,
        )

    def compute_loss(
        self, model: nn.Module, inputs: dict[str, Tensor], return_outputs: bool = False, **ignored: Any
    ) -> Any:
        if not model.training:
            output = model(**inputs)
        else:
            self.phase_runner.labeled.append(inputs)
            output = model(**inputs, task=self.first_phase.task)
            self.record_losses(output.losses)
        return (output.loss, output) if return_outputs else output.loss

    def floating_point_ops(self, inputs: dict[str, Tensor]) -> int:
        """The stock count walks every module at every step, and does not fit these models."""
        return 0

    def record_losses(self, losses: dict[str, Tensor]) -> None:
        for name, loss in losses.items():
            self._losses[name].append(loss.detach().mean())

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        """Add each loss's mean since the last log, and stop a run that has diverged."""
        if "loss" in logs or "train_loss" in logs:
            for name, losses in self._losses.items():
                logs[f"{name}_loss"] = self.accelerator.reduce(torch.stack(losses).mean(), "mean").item()
                if not math.isfinite(logs[f"{name}_loss"]):
                    raise SLUError(
                        f"The {name} loss became {logs[f'{name}_loss']} by step {self.state.global_step}. "
                        "Lower the learning rate."
                    )
            self._losses.clear()
        super().log(logs, *args, **kwargs)

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        super().save_model(output_dir, _internal_call)
        if self.args.should_save and output_dir and _internal_call:
            self.phase_runner.save(Path(output_dir))

    def _decode(self, outputs: Sequence[Tensor], labels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Keep only a batch's best labels. The scores of every tag would take gigabytes for a large data set."""
        _, intent_logits, emissions = (scores.float().numpy(force=True) for scores in outputs)
        lengths = (labels[0] != IGNORED).sum(1).numpy(force=True)
        coder, has_sets = SlotCoder(self.model.config.schema, self.model.transitions()), labels[1].dim() > 1
        best = best_labels(coder.lattice, coder.outermost(emissions), intent_logits, lengths, has_sets)
        return tuple(torch.as_tensor(ids, device=labels[0].device) for ids in best)


def _release(model: nn.Module) -> None:
    """Undo an earlier trainer's preparation. accelerate would else keep that one's precision, and ignore `bf16`."""
    extract_model_from_parallel(model, keep_fp32_wrapper=False)
    vars(model).pop("_is_accelerate_prepared", None)


def default_steps(row_count: int, batch_size: int) -> int:
    """Ten epochs, but no fewer steps than a new label needs and no more than a few minutes' worth."""
    return min(max(10 * row_count // batch_size, 150), 3000)
