"""What all models share: inputs, update phases, growth, and for predictors the loss and decoder."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import CONFIG_NAME, ModelOutput

from hf_slu.core.errors import SLUError
from hf_slu.core.nesting import tree, walk
from hf_slu.core.record import Record, has_slot_labels, real_rows
from hf_slu.core.schema import Schema
from hf_slu.parsing.bio import allowed_transitions
from hf_slu.parsing.decoder import Decoder
from hf_slu.parsing.parser import Parser
from hf_slu.text.features import Featurizer
from hf_slu.text.fingerprints import identity

from .batch import Batch
from .configuration import SLUConfig, conversing
from .crf import CRF
from .heads import Scores, SlotPrior
from .layers import dropout
from .saving import SafeSaving
from .scope_head import Trust
from .steering import Steering, asked_tags
from .tasks import IntentTask, SlotTask, summed_cross_entropy

SUPERVISED = "supervised"
_ANSWER_WEIGHT = 12.0  # it prevails in a text that is only the value, and hardly counts where that is a quarter


class Phase(NamedTuple):
    """One update within a training step.

    Attributes:
        task: Given to `forward`, which then returns this phase's losses.
        stream: The step's "labeled" batch, its "text" batch drawn from labeled and unlabeled
            text together, or its "unlabeled" batch.
        modules: The names of the submodules that the update may move. Empty means all.
        rates: For each of them, a factor on the learning rate. Empty means 1 for all.
    """

    task: str
    stream: Literal["labeled", "text", "unlabeled"] = "labeled"
    modules: tuple[str, ...] = ()
    rates: tuple[float, ...] = ()


@dataclass
class SLUOutput(ModelOutput):
    """What `forward` returns.

    Attributes:
        loss: The sum of `losses`, which has each part by name.
        logits: `[rows, words, tags]`. Outside training they include the CRF, so their softmax is the tags' probability.
        intent_logits: `[rows, intents]`.
        emissions: The tag scores that the CRF takes in.
        hidden_states: On request, each word's states, from which the tags were read: the tagger's, then an encoder's.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    intent_logits: Tensor | None = None
    emissions: Tensor | None = None
    losses: dict[str, Tensor] | None = None
    hidden_states: tuple[Tensor, ...] | None = None


class SLUPreTrainedModel(SafeSaving, PreTrainedModel):
    """A model that `SLUTrainer` can train. Every loss is summed over a row and averaged over rows."""

    config: SLUConfig
    accepts_loss_kwargs = False
    progress = 1.0  # the share of training that is done, for annealing; the trainer sets it

    def phases(self) -> list[Phase]:
        """Return the updates of one training step, in order."""
        return [Phase(SUPERVISED)]

    def run(self, task: str, batch: Batch) -> SLUOutput:
        """Return the named losses of a phase's task, and any scores."""
        raise NotImplementedError

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        spelling_ids: Tensor | None = None,
        piece_ids: Tensor | None = None,
        piece_mask: Tensor | None = None,
        piece_ranges: Tensor | None = None,
        labels: Tensor | None = None,
        intent_labels: Tensor | None = None,
        task: str = SUPERVISED,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        text: Any = None,
        intent: Any = None,
        slots: Any = None,
        intents: Any = None,
        context: Any = None,
        context_ids: Tensor | None = None,
        inner_tags: Tensor | None = None,
        cut_tags: Tensor | None = None,
    ) -> Any:
        """Take the tokenizer's output. `labels` are tag ids a word; -100 marks a missing label.

        `SLUCollator` also gives the `inner_tags` of nested slots, and the `cut_tags` between requests.
        The record's fields are named here only because `Trainer` drops other columns before `SLUCollator` sees them.
        """
        if spelling_ids is None:
            raise SLUError("The inputs have no spelling_ids. Pass all that the model's own tokenizer returns.")
        if output_attentions:
            raise SLUError("This model gives no attentions. Its `encoder`, if it has one, does for the piece_ids.")
        if (intent_labels is None and any(intent or ())) or (labels is None and any(slots or ())):
            raise SLUError("The rows' labels are not encoded. Use data_collator=hf_slu.SLUCollator(model, tokenizer).")
        pieces = (piece_ids, piece_mask, piece_ranges)
        rest = (labels, intent_labels, context_ids, inner_tags, cut_tags)
        found = self.run(task, Batch(input_ids, attention_mask.bool(), spelling_ids, *pieces, *rest))
        loss = torch.stack(list(found.losses.values())).sum() if found.losses else None
        wants_states = self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        states = found.hidden_states if wants_states else None
        output = SLUOutput(loss, found.logits, found.intent_logits, found.emissions, found.losses or None, states)
        return output.to_tuple() if return_dict is False else output

    def lower_half_frozen(self, frozen: bool = True) -> AbstractContextManager[None]:
        """Only a model with an encoder has layers to freeze."""
        return nullcontext()

    def drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.config.dropout, self.training)

    def adapt_to(self, rows: Sequence[Record], vocab_size: int, schema: Schema | None = None) -> None:
        """Make room for the labels of `schema`, or else of the rows, and for new words. All that was learned stays."""
        config, before = self.config, (self.config.vocab_size, self.config.schema)
        config.vocab_size = vocab_size
        config.add_labels(schema or Schema.of(rows))
        if before != (config.vocab_size, config.schema):
            self._grow()

    def learn_to_converse(self, has_cues: bool) -> None:
        """Add the parts for bare answers, several requests and contexts that the model still lacks."""
        if missing := {name: value for name, value in conversing(has_cues).items() if not getattr(self.config, name)}:
            self.config.update(missing)
            self._grow()

    @property
    def piece_table(self) -> Tensor:
        """The fixed vectors of the word pieces, in a model that has pieces."""
        return self.embeddings.piece_table

    @property
    def intent_task(self) -> IntentTask:
        return IntentTask(self.config.schema)

    @property
    def slot_task(self) -> SlotTask:
        return SlotTask(self.config.schema)

    def _write_files(self, folder: Path, *args: Any, **kwargs: Any) -> None:
        """safetensors makes a file that only its owner can read. It gets its old mode, or that of any new file."""
        modes = {path: path.stat().st_mode for path in folder.glob("*.safetensors")}
        super()._write_files(folder, *args, **kwargs)
        for path in folder.glob("*.safetensors"):
            path.chmod(modes.get(path) or (folder / CONFIG_NAME).stat().st_mode)

    def _grow(self) -> None:
        """Pad each tensor with zeros to the shape that the config now asks for. A new one is all zeros."""
        with torch.device("meta"):
            grown = type(self)(self.config)
        shapes = {name: tensor.shape for name, tensor in grown.state_dict().items()}
        state = self.state_dict()
        old_shapes = {name: tensor.shape for name, tensor in state.items()}
        changed = {name.split(".")[0] for name in shapes | old_shapes if shapes.get(name) != old_shapes.get(name)}
        for child_name in sorted(changed):
            child = grown.get_submodule(child_name)
            padded = {}
            for name in child.state_dict():
                shape = shapes[f"{child_name}.{name}"]
                old = state.get(f"{child_name}.{name}", torch.zeros(shape, dtype=self.dtype, device=self.device))
                padded[name] = old.new_zeros(shape)
                padded[name][tuple(slice(size) for size in old.shape)] = old
            child.load_state_dict(padded, assign=True)
            self.set_submodule(child_name, child.train(self.training))

    def _init_weights(self, module: nn.Module) -> None:
        for name, weight in module.named_parameters(recurse=False):
            if isinstance(module, CRF | Steering):
                init.zeros_(weight)
            elif self.config.init_range:
                init.uniform_(weight, -self.config.init_range, self.config.init_range)
            elif weight.dim() == 1:
                init.zeros_(weight)
            elif isinstance(module, nn.Embedding):
                init.normal_(weight, std=0.1)
            elif "weight_hh" in name:
                init.orthogonal_(weight)
            else:
                init.normal_(weight, std=0.5 * weight.shape[1] ** -0.5)


class SLUPredictor(SLUPreTrainedModel):
    """A model that finds intents and slots. A subclass gives the scores; the rest is here."""

    def __init__(self, config: SLUConfig, utterance_size: int) -> None:
        super().__init__(config)
        self.crf = CRF(config.tag_count) if config.use_crf else None
        self.slot_prior = SlotPrior(config)
        self.trust = Trust(config, utterance_size)

    @property
    def batch_words(self) -> int:
        """The size of a batch at which prediction is fastest."""
        return 1024 if self.device.type == "cpu" else 16384

    def scores(self, batch: Batch) -> Scores:
        raise NotImplementedError

    def run(self, task: str, batch: Batch) -> SLUOutput:
        scores = self.scores(batch)
        return self.output(scores, batch, self.supervised_losses(scores, batch))

    def output(self, scores: Scores, batch: Batch, losses: dict[str, Tensor]) -> SLUOutput:
        emissions, intents = (scores.tags, scores.intents) if self.training else self.decoder_inputs(scores, batch)[:2]
        logits = emissions
        if self.config.nesting and not self.training:
            logits = logits + torch.as_tensor(self.slot_task.bars[-1], device=logits.device)
        if self.crf is not None and not self.training:
            logits = self.crf.log_marginals(logits, batch.mask)
        return SLUOutput(
            logits=logits, intent_logits=intents, emissions=emissions, losses=losses, hidden_states=scores.word_states
        )

    def predictions(self, batch: Batch) -> tuple[Tensor, ...]:
        """Return what a `Parser` turns into records. This is all that an exported model computes."""
        scores = self.scores(batch)
        return *self.decoder_inputs(scores, batch), *([] if scores.cuts is None else [scores.cuts])

    def decoder_inputs(self, scores: Scores, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return the tags' emissions, the intents' logits and each row's closeness to its nearest intent."""
        likeness, intents = self.trust(scores.utterances, batch), scores.intents
        if self.config.likeness_weight and self.config.intents and not self.config.intent_sets:
            intents = intents + self.config.likeness_weight * likeness
        if batch.context_ids is not None and self._ties_slots_to_intents:
            intents = intents + self._intents_that_asked(scores, batch)
        return scores.tags + self.tag_penalties(intents.softmax(1)), intents, self.trust.closeness(likeness)

    def _intents_that_asked(self, scores: Scores, batch: Batch) -> Tensor:
        """A bare answer shows no intent of its own. As far as a text is one, it leans to those that have the slot."""
        asked, words = asked_tags(self.config, batch.context_ids), batch.mask.float()[:, None]
        answering = (words @ scores.tags.softmax(2) * asked).sum(2) / words.sum(2).clamp(min=1)
        fit = (asked * self.slot_prior.plausibility()).amax(2).clamp(min=1e-3)
        return _ANSWER_WEIGHT * answering**2 * fit.log()

    @property
    def _ties_slots_to_intents(self) -> bool:
        config = self.config
        return bool(config.intents and config.slots and config.decoding == "viterbi" and not config.intent_sets)

    def tag_penalties(self, intents: Tensor) -> Tensor:
        if self._ties_slots_to_intents:
            return self.slot_prior(intents)
        return intents.new_zeros(intents.shape[0], 1, 1)

    def supervised_losses(self, scores: Scores, batch: Batch, prefix: str = "") -> dict[str, Tensor]:
        losses = {}
        if batch.labels is not None:
            losses[f"{prefix}slot"] = self.slot_task.loss(scores.tags, batch.labels, self.crf, batch.inner_tags)
        if batch.intent_labels is not None and self.config.intents:
            losses[f"{prefix}intent"] = self.intent_task.loss(scores.intents, batch.intent_labels)
        if batch.cut_tags is not None and scores.cuts is not None:
            losses[f"{prefix}cut"] = summed_cross_entropy(scores.cuts, batch.cut_tags)
        return losses

    def adapt_to(self, rows: Sequence[Record], vocab_size: int, schema: Schema | None = None) -> None:
        super().adapt_to(rows, vocab_size, schema)
        intents, slot_types = self.intent_task.indices, self.slot_task.indices
        mentions, counts = np.zeros(self.slot_prior.mentions.shape), np.zeros(len(intents))
        for row in {identity(row): row for row in real_rows(rows)}.values():
            if row["intent"] in intents and has_slot_labels(row):
                counts[intents[row["intent"]]] += 1
                for node in walk(tree(row)):
                    mentions[intents[row["intent"]], slot_types[node.type]] += 1
        # The maximum, not the sum: training twice on the same rows is no new evidence.
        for buffer, seen in ((self.slot_prior.mentions, mentions), (self.slot_prior.rows, counts)):
            buffer.copy_(buffer.maximum(torch.as_tensor(seen).to(buffer)))

    def transitions(self) -> np.ndarray | None:
        """Return the scores that decoding gives to tag pairs, or None if it ignores them."""
        if self.config.decoding == "argmax":
            return None
        if self.crf is None:
            return np.where(allowed_transitions(self.config.tag_count), 0, -np.inf).astype(np.float32)
        return self.crf.transitions().numpy(force=True)

    def record_decoder(self, featurizer: Featurizer) -> Decoder:
        return Decoder(self.config.schema, featurizer, self.transitions(), self.trust.calibration)

    def parser(self, featurizer: Featurizer) -> Parser:
        """Return a parser over the model as it is now. Build a new one after further training."""
        self.eval()

        @torch.inference_mode()
        def scorer(inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
            return [part.float().numpy(force=True) for part in self.predictions(Batch.of(inputs, self.device))]

        return Parser(scorer, self.record_decoder(featurizer), self.batch_words)
