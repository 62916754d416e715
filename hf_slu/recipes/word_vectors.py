"""Pretrained word vectors for the recurrent models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hf_slu.core.errors import SLUError
from hf_slu.data.files import existing, read_lines
from hf_slu.models.encoders import load_encoder
from hf_slu.text.features import Featurizer
from hf_slu.text.privacy import without_private_data
from hf_slu.text.words import folded_words, is_punctuation

UNLIMITED_PIECES = 2**16  # a table has no window
_PIECE_SIZE = 96
_COMMON_WORDS = 20_000  # a file lists words by frequency; these join the vocabulary even if the data lacks them
_WORD_SCALE = 0.2


class WordVectors(NamedTuple):
    """Either a table for word pieces, which stays fixed and covers any word, or starting values for whole words."""

    featurizer: Featurizer
    pieces: Tensor | None = None
    words: dict[str, np.ndarray] | None = None

    @property
    def config(self) -> dict[str, int]:
        return {} if self.pieces is None else dict(zip(("piece_count", "piece_size"), self.pieces.shape, strict=True))

    @torch.no_grad()
    def copy_into(self, embeddings: Any) -> None:
        if self.pieces is not None:
            embeddings.piece_table.copy_(self.pieces)
        if self.words:
            table = reduce_width(torch.as_tensor(np.stack(list(self.words.values()))), embeddings.words.embedding_dim)
            rows = [self.featurizer.ids[word] for word in self.words]
            embeddings.words.weight[rows, : table.shape[1]] = _WORD_SCALE * table.to(embeddings.words.weight)


def load_word_vectors(source: str | None, texts: Sequence[str]) -> WordVectors:
    """Read a text file of vectors, as fastText, word2vec and GloVe write them, or an encoder's piece table."""
    if not source:
        return WordVectors(Featurizer())
    if Path(source).is_file() or source.endswith((".vec", ".txt")):
        wanted = {word for text in texts for word in folded_words(without_private_data(text))}
        return WordVectors(Featurizer(), words=_read_vectors(existing(source), wanted))
    encoder = load_encoder(source)
    encoder.featurizer.max_pieces = UNLIMITED_PIECES
    return WordVectors(
        encoder.featurizer, reduce_width(encoder.model.get_input_embeddings().weight.detach(), _PIECE_SIZE)
    )


def _read_vectors(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, (where, line) in enumerate(read_lines(path)):
        word, _, numbers = line.rstrip().partition(" ")
        forms = folded_words(word)
        is_header = number == 0 and word.isdecimal() and numbers.isdecimal()
        if is_header or len(forms) != 1 or forms[0] in vectors:
            continue
        if forms[0] in wanted or (number <= _COMMON_WORDS and not is_punctuation(forms[0])):
            try:
                vector = np.array(numbers.split(), dtype=np.float32)
            except ValueError:
                vector = np.array([])
            width = width or len(vector)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise SLUError(f"{where}: expected a word and {width or 'some'} numbers, with spaces between.")
            vectors[forms[0]] = vector
    if len(wanted & vectors.keys()) < 2:
        raise SLUError(f"{path} has no vectors for the words of the data. Is it for the same language?")
    return vectors


def reduce_width(table: Tensor, width: int) -> Tensor:
    """Keep the strongest principal components, at unit variance overall."""
    table = table - table.mean(0)
    if table.shape[1] > width:
        table = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -width:]
    return table / table.std().clamp(min=1e-6)
