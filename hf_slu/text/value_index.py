"""Look listed values up by their words and by their sound.

The index is two sorted arrays of checksums, and is saved with the lexicon. So a million values load in a moment.
"""

import base64
import unicodedata
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np
import regex

from .lexicon import Lexicon
from .marks import split_marks
from .words import Span, caseless, is_punctuation, split_words

_OPENING = 2**32 - 1  # stands in for a value's number where the key is only its first words
_SOUNDS = str.maketrans("cqzyweiou", "kksavaaaa")
_UNSOUNDED = regex.compile(r"[\s'.\u0300-\u036f-]|(?<=.)h")
_REPEATS = regex.compile(r"(\D)\1+")


class ValueIndex:
    """A checksum may fit other values too, so callers compare what they get."""

    def __init__(self, lexicon: Lexicon, saved: dict[str, str] | None = None) -> None:
        self.lists = [*lexicon.values.items(), *((slot, list(synonyms)) for slot, synonyms in lexicon.synonyms.items())]
        self.starts = list(accumulate((len(values) for _, values in self.lists), initial=0))
        self.listed_count = self.starts[len(lexicon.values)]
        if saved:
            self.by_words, self.by_sound = (array("Q", base64.b64decode(saved[name])) for name in ("words", "sounds"))
        else:
            values = [value for _, own in self.lists for value in own]
            self.by_words = _table(_word_keys(values[: self.listed_count]))
            self.by_sound = _table((sound_key(value), number) for number, value in enumerate(values))

    def to_json(self) -> dict[str, str]:
        return {"words": base64.b64encode(self.by_words).decode(), "sounds": base64.b64encode(self.by_sound).decode()}

    def with_words(self, key: str) -> list[tuple[str, str]] | None:
        """Return the listed `(slot, value)` pairs for a key of `keyed_words`, or None if no value even opens so."""
        checksum, table = _checksum(key), self.by_words
        at = bisect_left(table, checksum)
        if at == len(table) or table[at] - checksum > _OPENING:
            return None
        return [self._entry(item - checksum) for item in table[at : bisect_left(table, checksum + _OPENING, at)]]

    def with_sounds(self, keys: Iterable[str]) -> list[tuple[str, str]]:
        """Return the values and synonyms that have one of these keys of `sound_key`."""
        table, checksums = np.frombuffer(self.by_sound, np.uint64), np.fromiter(map(_checksum, keys), np.uint64)
        starts, stops = table.searchsorted(checksums), table.searchsorted(checksums + _OPENING)
        found = zip(starts[starts < stops].tolist(), stops[starts < stops].tolist(), strict=True)
        return [self._entry(item & _OPENING) for start, stop in found for item in self.by_sound[start:stop]]

    def _entry(self, number: int) -> tuple[str, str]:
        at = bisect_right(self.starts, number) - 1
        slot, values = self.lists[at]
        return slot, values[number - self.starts[at]]


def index_of(lexicon: Lexicon) -> ValueIndex:
    if lexicon.index is None:
        lexicon.index = ValueIndex(lexicon)
    return lexicon.index


def keyed_words(text: str) -> list[tuple[str, Span]]:
    """Return the words without case, and their offsets. Punctuation is left out."""
    spans = (span for span in split_words(text) if not is_punctuation(text[span[0]]))
    return [(caseless(text[start:end]), (start, end)) for start, end in spans]


def sound_key(value: str) -> str:
    """Return a key without spaces, accents, silent or doubled letters, in which all vowels are one."""
    letters = unicodedata.normalize("NFD", caseless(value)).replace("ph", "f")
    return _REPEATS.sub(r"\1", _UNSOUNDED.sub("", letters).translate(_SOUNDS))


def _word_keys(values: Iterable[str]) -> Iterator[tuple[str, int]]:
    for number, value in enumerate(values):
        words = [word for word, _ in keyed_words(split_marks(value)[1] or value)]
        yield from ((" ".join(words[:length]), _OPENING) for length in range(1, len(words)))
        yield " ".join(words), number


def _checksum(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace")) << 32


def _table(entries: Iterable[tuple[str, int]]) -> array:
    """Each item has a key's checksum in its upper half, and a value's number in its lower half."""
    return array("Q", np.unique(np.fromiter((_checksum(key) + number for key, number in entries), np.uint64)).tobytes())
