"""Choose and load a pretrained encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from hf_slu.core.errors import SLUError, first_line
from hf_slu.text.features import Featurizer
from hf_slu.text.words import folded_words

ENGLISH = "intfloat/e5-small-v2"
ENGLISH_INTENTS = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENGLISH_LAYERS = 8  # of its 12. The others serve its own task, retrieval, and add nothing to tagging

# Common in English requests, and not common words of another language.
_ENGLISH_MARKERS = regex.compile(
    "the|and|your?|what|how|where|when|which|who|with|from|this|that|please|my|it|can|could|would|should|need"
    "|show|give|tell|find|about|there|are|does|off|up"
)


class Encoder(NamedTuple):
    model: PreTrainedModel
    featurizer: Featurizer
    config: dict[str, Any]  # the fields of a `HybridConfig` that describe it


def choose_encoder(texts: Sequence[str], has_slots: bool) -> str:
    if not is_english(texts):
        return MULTILINGUAL
    return ENGLISH if has_slots else ENGLISH_INTENTS


def is_english(texts: Sequence[str]) -> bool:
    """English has few words beyond ASCII, and either its small words or words that its encoder knows whole."""
    words = [word for text in texts for word in folded_words(text) if word.isalpha()]
    if sum(not word.isascii() for word in words) > 0.04 * len(words):
        return False
    if english_share(texts) >= 0.6:
        return True
    known = _from_hub(AutoTokenizer, ENGLISH).get_vocab()
    long_words = [word for word in words if len(word) > 3]
    return sum(word in known for word in long_words) >= 0.75 * len(long_words)


def english_share(texts: Sequence[str]) -> float:
    """The share of the texts that have a common English word."""
    return sum(any(map(_ENGLISH_MARKERS.fullmatch, folded_words(text))) for text in texts) / max(len(texts), 1)


def load_encoder(name: str) -> Encoder:
    tokenizer = _from_hub(AutoTokenizer, name)
    return as_encoder(_from_hub(AutoModel, name, dtype=torch.float32), tokenizer)


def load_default_encoder(name: str) -> Encoder:
    """Load an encoder that `choose_encoder` chose, without the layers that it is known not to need."""
    encoder = load_encoder(name)
    if name == ENGLISH and encoder.model.config.num_hidden_layers > _ENGLISH_LAYERS:
        del encoder.model.encoder.layer[_ENGLISH_LAYERS:]
        encoder.model.config.num_hidden_layers = _ENGLISH_LAYERS
    return encoder


def as_encoder(model: PreTrainedModel, tokenizer: Any) -> Encoder:
    name = model.name_or_path
    if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise SLUError(f"{name!r} is not a text encoder with a fast tokenizer. Choose one like {ENGLISH}.")
    # RoBERTa and its kin number their positions from just past the padding id.
    offset = getattr(getattr(model, "embeddings", None), "padding_idx", -1) + 1
    window = getattr(model.config, "max_position_embeddings", 512) - offset
    config = {
        "encoder_config": model.config,
        "encoder_name": None if Path(name).exists() else name,
        "mask_piece_id": tokenizer.mask_token_id,
    }
    return Encoder(model.float(), Featurizer(pieces=tokenizer.backend_tokenizer, max_pieces=window), config)


def _from_hub(auto_class: Any, name: str, **options: Any) -> Any:
    try:
        return auto_class.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise SLUError(
            f"Cannot load the encoder {name!r}: {first_line(error)} Give a Hub id or a folder as the "
            "encoder, or choose the recipe 'adversarial', which downloads nothing."
        ) from error


def seems_english(texts: Sequence[str]) -> bool:
    """A bot of keywords has few texts with a common English word, so a small share of them is enough."""
    return english_share(texts) >= 0.15
