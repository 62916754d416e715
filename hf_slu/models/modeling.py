"""What all models share: inputs, update phases, growth, and for predictors the loss and decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from hf_slu.core.record import Record, SlotType
from hf_slu.parsing.bio import IGNORED, allowed_transitions
from hf_slu.parsing.decoder import Decoder
from hf_slu.parsing.parser import Parser
from hf_slu.text.features import Featurizer

from .batch import Batch
from .configuration import SLUConfig
from .crf import CRF
from .heads import Scores, SlotPrior, Trust
from .layers import dropout
from .shipping import PrivateByDefault

SUPERVISED = "supervised"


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
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    intent_logits: Tensor | None = None
    emissions: Tensor | None = None
    losses: dict[str, Tensor] | None = None


class SLUPreTrainedModel(PrivateByDefault, PreTrainedModel):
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
        spelling_ids: Tensor,
        piece_ids: Tensor | None = None,
        piece_mask: Tensor | None = None,
        piece_ranges: Tensor | None = None,
        labels: Tensor | None = None,
        intent_labels: Tensor | None = None,
        task: str = SUPERVISED,
    ) -> SLUOutput:
        """Take the tokenizer's output. `labels` are tag ids a word; -100 marks a missing label."""
        pieces = (piece_ids, piece_mask, piece_ranges)
        output = self.run(task, Batch(input_ids, attention_mask.bool(), spelling_ids, *pieces, labels, intent_labels))
        loss = torch.stack(list(output.losses.values())).sum() if output.losses else None
        return SLUOutput(loss, output.logits, output.intent_logits, output.emissions, output.losses or None)

    def drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.config.dropout, self.training)

    def adapt_to(self, rows: Sequence[Record], vocab_size: int) -> None:
        """Make room for the rows' labels and for new words. All that was learned stays."""
        config = self.config
        before = (config.vocab_size, len(config.intents), len(config.slots))
        config.vocab_size = vocab_size
        config.add_labels(*labels_in(rows))
        if before != (config.vocab_size, len(config.intents), len(config.slots)):
            self._grow()

    @staticmethod
    def known_only(labels: Tensor, count: int) -> Tensor:
        """Ignore rows with a label that the model lacks: they can be scored, but have no likelihood."""
        unknown = labels >= count
        return labels.masked_fill(unknown.any(1, keepdim=True) if labels.dim() > 1 else unknown, IGNORED)

    def _grow(self) -> None:
        """Pad each tensor with zeros to the shape that the config now asks for."""
        with torch.device("meta"):
            grown = type(self)(self.config)
        shapes = {name: tensor.shape for name, tensor in grown.state_dict().items()}
        state = self.state_dict()
        changed = {name.split(".")[0] for name, tensor in state.items() if tensor.shape != shapes[name]}
        for child_name in sorted(changed):
            child = grown.get_submodule(child_name)
            padded = {}
            for name in child.state_dict():
                old = state[f"{child_name}.{name}"]
                padded[name] = old.new_zeros(shapes[f"{child_name}.{name}"])
                padded[name][tuple(slice(size) for size in old.shape)] = old
            child.load_state_dict(padded, assign=True)
            self.set_submodule(child_name, child.train(self.training))

    def _init_weights(self, module: nn.Module) -> None:
        for name, weight in module.named_parameters(recurse=False):
            if isinstance(module, CRF):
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
        logits = emissions = scores.tags if self.training else self.emissions(scores)
        if self.crf is not None and not self.training:
            logits = self.crf.log_marginals(emissions, batch.mask)
        return SLUOutput(logits=logits, intent_logits=scores.intents, emissions=emissions, losses=losses)

    def predictions(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return what a `Decoder` turns into records. This is all that an exported model computes."""
        scores = self.scores(batch)
        return self.emissions(scores), scores.intents, self.trust(scores.utterances)

    def emissions(self, scores: Scores) -> Tensor:
        return scores.tags + self.tag_penalties(scores.intents.softmax(1))

    def tag_penalties(self, intents: Tensor) -> Tensor:
        if self.config.intents and self.config.slots and self.config.decoding == "viterbi":
            return self.slot_prior(intents)
        return intents.new_zeros(intents.shape[0], 1, 1)

    def supervised_losses(self, scores: Scores, batch: Batch, prefix: str = "") -> dict[str, Tensor]:
        losses = {}
        if batch.labels is not None:
            tags = self.known_only(batch.labels, self.config.tag_count)
            if self.crf is None:
                losses[f"{prefix}slot"] = summed_cross_entropy(scores.tags, tags)
            else:
                losses[f"{prefix}slot"] = self.crf(scores.tags, tags, tags != IGNORED).mean()
        if batch.intent_labels is not None and self.config.intents:
            intents = self.known_only(batch.intent_labels, len(self.config.intents))
            losses[f"{prefix}intent"] = summed_cross_entropy(scores.intents, intents)
        return losses

    def adapt_to(self, rows: Sequence[Record], vocab_size: int) -> None:
        super().adapt_to(rows, vocab_size)
        intents = {intent: index for index, intent in enumerate(self.config.intents)}
        slot_types = {slot_type: index for index, slot_type in enumerate(self.config.slot_types)}
        mentions, counts = np.zeros(self.slot_prior.mentions.shape), np.zeros(len(intents))
        for row in {row["text"]: row for row in rows if not row.get("synthetic")}.values():
            if row["intent"] is not None:
                counts[intents[row["intent"]]] += 1
                for slot in row["slots"]:
                    mentions[intents[row["intent"]], slot_types[SlotType.of(slot)]] += 1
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

    def record_decoder(self) -> Decoder:
        return Decoder(self.config.intents, self.config.slot_types, self.transitions(), self.trust.calibration)

    def parser(self, featurizer: Featurizer) -> Parser:
        """Return a parser over the model as it is now. Build a new one after further training."""
        device = self.eval().device

        @torch.inference_mode()
        def scorer(inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
            return [part.float().numpy(force=True) for part in self.predictions(Batch.of(inputs, device))]

        return Parser(featurizer, scorer, self.record_decoder(), self.batch_words)


def labels_in(rows: Sequence[Record]) -> tuple[list[str], list[SlotType]]:
    """Return the intents and the slot types of the rows, sorted."""
    intents = {row["intent"] for row in rows if row["intent"] is not None}
    slot_types = {SlotType.of(slot) for row in rows for slot in row["slots"]}
    return sorted(intents), sorted(slot_types, key=repr)


def summed_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    total = nn.functional.cross_entropy(logits.flatten(0, -2).float(), targets.flatten(), reduction="sum")
    return total / len(logits)
