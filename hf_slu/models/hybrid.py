"""A pretrained encoder beside the shared-private tagger."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel

from .batch import Batch
from .heads import Scores, SLUHeads
from .layers import dropout, masked_mean, pool_pieces
from .modeling import SUPERVISED, Phase, SLUOutput
from .scope_head import Trust
from .shared_private import SharedPrivateConfig, SharedPrivateModel

TAGGER_ONLY = "tagger_only"


class HybridConfig(SharedPrivateConfig):
    """The tagger's settings, and these.

    Args:
        encoder_config: The encoder's own config.
        encoder_name: The encoder's Hub id, if it has one.
        mask_piece_id: The encoder's mask token.
        piece_masking: How often a word's pieces are masked in training.
        tagger_slot_weight: The tagger's share of the slot scores; the encoder has the rest.
        tagger_intent_weight: The tagger's share of the intent scores.
    """

    model_type = "slu-hybrid"
    sub_configs = {"encoder_config": AutoConfig}

    encoder_config: Any = None
    encoder_name: str | None = None
    mask_piece_id: int | None = None
    piece_masking: float = 0.1
    tagger_slot_weight: float = 0.3
    tagger_intent_weight: float = 0.15
    discriminator: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if isinstance(self.encoder_config, dict | None):
            self.encoder_config = AutoConfig.for_model(**(self.encoder_config or {"model_type": "bert"}))
        # A copy, because the base class resets the attention implementation of its sub-configs, and an
        # encoder that is already built would then ignore its padding mask.
        self.encoder_config = copy.deepcopy(self.encoder_config)
        self.encoder_config._name_or_path = ""  # it may be a local path, and configs get shared
        self.piece_size = getattr(self.encoder_config, "embedding_size", self.encoder_config.hidden_size)
        super().__post_init__(**kwargs)


class HybridModel(SharedPrivateModel):
    """Two branches, each with its own heads and loss. Their scores are averaged under one CRF.

    The encoder brings what it knows of the language, and the tagger what it learns from the logs.
    Trained apart, they err in different places.
    """

    config: HybridConfig
    _supports_sdpa = True

    def __init__(self, config: HybridConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.encoder = encoder or AutoModel.from_config(config.encoder_config)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        width = config.encoder_config.hidden_size
        self.encoder_heads = SLUHeads(config, 2 * width + 2, width)
        self.trust = Trust(config, width)
        self.post_init()
        self.freeze_pieces()

    def freeze_pieces(self) -> None:
        """Few labels would move few pieces, away from all the others. It also saves much of an update's time."""
        self.encoder.get_input_embeddings().requires_grad_(False)

    @contextlib.contextmanager
    def lower_half_frozen(self, frozen: bool = True) -> Iterator[None]:
        """Train only the encoder's upper layers, which saves a third of a step."""
        count = getattr(self.encoder.config, "num_hidden_layers", 0)
        stacks = [part for part in self.encoder.modules() if isinstance(part, nn.ModuleList) and len(part) == count]
        below = nn.ModuleList([getattr(self.encoder, "embeddings", nn.Identity())])
        below.extend(stacks[0][: count // 2] if stacks else ())
        self.freeze_pieces()
        held = [one.requires_grad_(False) for one in below.parameters() if frozen and one.requires_grad]
        try:
            yield
        finally:
            for parameter in held:
                parameter.requires_grad_()

    def phases(self) -> list[Phase]:
        self.freeze_pieces()  # loading a checkpoint thaws every parameter
        return super().phases()

    def run(self, task: str, batch: Batch) -> SLUOutput:
        if task == TAGGER_ONLY:
            return SLUOutput(losses=self.supervised_losses(self.tagger_scores(batch), batch))
        if task != SUPERVISED:
            return super().run(task, batch)
        tagger, encoder = self.tagger_scores(batch), self.encoder_scores(batch)
        losses = self.supervised_losses(tagger, batch) | self.supervised_losses(encoder, batch, "encoder_")
        return self.output(self._mix(tagger, encoder), batch, losses)

    def scores(self, batch: Batch) -> Scores:
        return self._mix(self.tagger_scores(batch), self.encoder_scores(batch))

    def tagger_scores(self, batch: Batch) -> Scores:
        return super().scores(batch)

    def _mix(self, tagger: Scores, encoder: Scores) -> Scores:
        tags = torch.lerp(encoder.tags, tagger.tags, self.config.tagger_slot_weight)
        intents = torch.lerp(encoder.intents, tagger.intents, self.config.tagger_intent_weight)
        cuts = None if encoder.cuts is None else torch.lerp(encoder.cuts, tagger.cuts, self.config.tagger_slot_weight)
        return Scores(tags, intents, encoder.utterances, tagger.word_states + encoder.word_states, cuts)

    @property
    def piece_table(self) -> Tensor:
        return self.encoder.get_input_embeddings().weight.detach()

    def word_vectors(self, batch: Batch, drop_words: bool = False) -> Tensor:
        return self.embeddings(batch, drop_words, self.piece_table)

    def encoder_scores(self, batch: Batch) -> Scores:
        owned, piece_ids = batch.piece_owners(), batch.piece_ids
        if self.training and self.config.mask_piece_id is not None:
            masked = torch.rand(batch.mask.shape, device=owned.device) < self.config.piece_masking
            piece_ids = piece_ids.masked_fill((owned & masked[..., None]).any(1), self.config.mask_piece_id)
        output = self.encoder(input_ids=piece_ids, attention_mask=batch.piece_mask, output_hidden_states=True)
        # Sentence encoders blur their last layer toward the utterance's meaning; the middle keeps the words'.
        layers = [output.hidden_states[len(output.hidden_states) // 2], output.last_hidden_state]
        words = [pool_pieces(owned, layer) for layer in layers]
        # Characters of one piece have the same state, so the heads are told where each stands in it.
        first, stop = batch.piece_ranges.unbind(2)
        opens = first >= nn.functional.pad(stop[:, :-1], (1, 0))
        edges = torch.stack([opens, ~opens], 2).to(words[0].dtype) * 4
        states = torch.cat([dropout(torch.cat(words, 2) * 0.5, 0.1, self.training), edges], 2)
        return self.encoder_heads(states, utterance_vectors(output.last_hidden_state, batch.piece_mask), batch)


def utterance_vectors(states: Tensor, piece_mask: Tensor) -> Tensor:
    """Mean-pool to a fixed length, so that the intent head compares directions."""
    return 8 * nn.functional.normalize(masked_mean(states, piece_mask), dim=1)
