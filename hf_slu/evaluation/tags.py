"""Score a model's raw outputs against tag ids, as `Trainer` collects them."""

import numpy as np

from hf_slu.models.decoding import Decoder
from hf_slu.models.tagging import IGNORED, tags_to_chunks

from .scores import Parse, score_parses

_ROWS = 512


def score_tags(
    decoder: Decoder, logits: np.ndarray, intent_logits: np.ndarray, tags: np.ndarray, intents: np.ndarray
) -> dict[str, float]:
    lengths = (tags != IGNORED).sum(1)
    predictions, references = [], []
    order = np.argsort(-lengths, kind="stable")
    for rows in np.split(order, range(_ROWS, len(order), _ROWS)):
        paths = decoder.tags(logits[rows], lengths[rows].clip(min=1))
        for row, path in zip(rows, paths, strict=True):
            guess = int(intent_logits[row].argmax()) if decoder.intents else None
            predictions.append(_parse(guess, path[: lengths[row]]))
            references.append(_parse(None if intents[row] == IGNORED else int(intents[row]), tags[row]))
    return score_parses(predictions, references)


def _parse(intent: int | None, tags: np.ndarray) -> Parse:
    return Parse(intent, frozenset(map(tuple, tags_to_chunks(tags.tolist()))))
