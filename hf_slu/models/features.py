"""Turn texts into the arrays that models read. Free of torch."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from .errors import SLUError, TooLongError
from .lexicon import Lexicon
from .pieces import PieceAligner
from .words import Span, fold, is_han_or_kana, is_punctuation, is_unspaced, split_words

PAD, UNKNOWN = "[PAD]", "[UNK]"  # no word can equal these, as brackets are words of their own
PAD_ID, UNKNOWN_ID = 0, 1
SPELLING_BUCKETS = 8192
SPELLING_FEATURES = 9  # those of `spell`, and the spacing
MAX_WORDS = 2048
VOCABULARY_FILE, PIECES_FILE = "words.json", "pieces.json"
_CLOSING = " $"  # ends the vocabulary entry of a mark that closes its utterance
_SPACED, _ATTACHED = 1, 2


class Words(NamedTuple):
    spans: list[Span]
    forms: list[str]


class Utterance(NamedTuple):
    """A text as a model sees it."""

    text: str
    spans: list[Span]
    word_ids: list[int]
    spellings: list[tuple[int, ...]]
    spacing: list[int]
    piece_ids: list[int]
    piece_ranges: list[Span]

    @property
    def size(self) -> int:
        """The length that decides the cost of a batch."""
        return len(self.piece_ids or self.spans)


def read_words(text: str) -> Words:
    """Split and fold a text. Marks at its end are told apart from the same marks within it."""
    spans = split_words(text)
    forms = [fold(text[start:end]) for start, end in spans]
    for position in reversed(range(len(forms))):
        if not is_punctuation(forms[position]):
            break
        forms[position] += _CLOSING
    return Words(spans, forms)


def bare(form: str) -> str:
    return form.removesuffix(_CLOSING)


@lru_cache(maxsize=2**16)
def spell(form: str) -> tuple[int, ...]:
    """Hash a word, its affixes and its shape, so that a word outside the vocabulary has a vector."""
    word = bare(form)
    shape = f"{word.isdigit()}{word.isascii()}{min(len(word), 9)}"
    features = [word, word[:2], word[:3], word[:5], word[-1:], word[-2:], word[-3:], shape]
    hashes = (zlib.crc32(f"{kind}{feature}".encode()) for kind, feature in enumerate(features))
    return tuple(3 + value % (SPELLING_BUCKETS - 3) for value in hashes)  # 0 to 2 are padding and spacing


class Featurizer:
    """A vocabulary of words, the user's lexicon and, for a model with a pretrained encoder, its pieces.

    Punctuation that is not in the vocabulary is passed over. So a model trained on bare
    transcripts reads `to Lima?` as `to lima`, and a slot may still span such marks.
    """

    def __init__(self, words: Iterable[str] = (), pieces: Tokenizer | None = None, max_pieces: int = 512) -> None:
        self.ids = {PAD: PAD_ID, UNKNOWN: UNKNOWN_ID}
        self.add_words(words)
        self.aligner = PieceAligner(pieces) if pieces else None
        self.max_pieces = max_pieces
        self.lexicon = Lexicon()

    def add_words(self, words: Iterable[str]) -> None:
        for word in words:
            self.ids.setdefault(word, len(self.ids))

    def words(self, text: str) -> Words:
        spans, forms = read_words(text)
        kept = [at for at, form in enumerate(forms) if form in self.ids or not is_punctuation(form)]
        if len(kept) == len(forms):
            return Words(spans, forms)
        return Words([spans[at] for at in kept], [forms[at] for at in kept])

    def read(self, text: str) -> Utterance:
        if not isinstance(text, str):
            raise SLUError(f"An utterance must be a string, not {text!r:.60}.")
        spans, forms = self.words(text)
        _check_length(text, len(spans), MAX_WORDS, "words")
        spacing = _spacing(text, spans)
        piece_ids, piece_ranges = self.aligner.align(_groups(forms, spacing)) if self.aligner else ([], [])
        _check_length(text, len(piece_ids), self.max_pieces, "word pieces")
        word_ids = [self.ids.get(form, UNKNOWN_ID) for form in forms]
        return Utterance(text, spans, word_ids, list(map(spell, forms)), spacing, piece_ids, piece_ranges)

    def batch(self, utterances: Sequence[Utterance]) -> dict[str, np.ndarray]:
        """Pad utterances into the inputs of a model's `forward`."""
        mask = _prefix_mask([len(row.spans) for row in utterances])
        spellings = _pad([row.spellings for row in utterances], mask, SPELLING_FEATURES - 1)
        inputs = {
            "input_ids": _pad([row.word_ids for row in utterances], mask),
            "attention_mask": mask.astype(np.int64),
            "spelling_ids": np.dstack([spellings, _pad([row.spacing for row in utterances], mask)]),
        }
        if self.aligner:
            piece_mask = _prefix_mask([len(row.piece_ids) for row in utterances])
            inputs["piece_ids"] = _pad([row.piece_ids for row in utterances], piece_mask)
            inputs["piece_mask"] = piece_mask.astype(np.int64)
            inputs["piece_ranges"] = _pad([row.piece_ranges for row in utterances], mask, 2)
        return inputs

    def save(self, folder: Path) -> list[Path]:
        content = {"max_pieces": self.max_pieces, "words": list(self.ids), "lexicon": asdict(self.lexicon)}
        (folder / VOCABULARY_FILE).write_text(json.dumps(content, ensure_ascii=False, indent=0), "utf-8")
        if not self.aligner:
            return [folder / VOCABULARY_FILE]
        (folder / PIECES_FILE).write_text(self.aligner.tokenizer.to_str(), "utf-8")
        return [folder / VOCABULARY_FILE, folder / PIECES_FILE]

    @classmethod
    def load(cls, vocabulary_file: str | Path, pieces_file: str | Path | None) -> "Featurizer":
        content = json.loads(Path(vocabulary_file).read_bytes())
        pieces = Tokenizer.from_file(str(pieces_file)) if pieces_file else None
        featurizer = cls(content["words"], pieces, content["max_pieces"])
        featurizer.lexicon = Lexicon(**content["lexicon"])
        return featurizer


def _check_length(text: str, length: int, limit: int, unit: str) -> None:
    if length > limit:
        raise TooLongError(
            f"The utterance that starts {text[:40]!r} has {length:,} {unit}, and this model reads at most "
            f"{limit:,}. Split it into sentences."
        )


def _spacing(text: str, spans: Sequence[Span]) -> list[int]:
    """Say whether a space precedes each word. In Chinese and Japanese only a tokenizer puts one, so it is ignored."""
    ends = [-1] + [end for _, end in spans]
    spacing = [_ATTACHED if start == end else _SPACED for (start, _), end in zip(spans, ends, strict=False)]
    if not text.isascii():
        for at in range(1, len(spans)):
            if is_han_or_kana(text[spans[at][0]]) or is_han_or_kana(text[spans[at - 1][0]]):
                spacing[at] = _ATTACHED
    return spacing


def _groups(forms: Sequence[str], spacing: Sequence[int]) -> list[tuple[str, ...]]:
    """Join the characters of unspaced script again, so that the encoder sees its own words."""
    group, keys, joinable = 0, [], False
    for form, space in zip(forms, spacing, strict=True):
        unspaced = not form.isascii() and is_unspaced(form)
        group += not (joinable and unspaced and space == _ATTACHED)
        keys.append((group, bare(form)))
        joinable = unspaced
    return [tuple(form for _, form in members) for _, members in groupby(keys, key=lambda key: key[0])]


def _prefix_mask(lengths: list[int]) -> np.ndarray:
    return np.arange(max(*lengths, 1)) < np.array(lengths)[:, None]


def _pad(rows: Sequence[Sequence], mask: np.ndarray, *width: int) -> np.ndarray:
    values = chain.from_iterable(rows)
    padded = np.zeros((*mask.shape, *width), dtype=np.int64)
    padded[mask] = np.fromiter(chain.from_iterable(values) if width else values, np.int64).reshape(-1, *width)
    return padded
