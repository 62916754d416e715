"""Find the stretches of a text that a slot's list or regex covers."""

from collections.abc import Iterator

from hf_slu.text.lexicon import Lexicon
from hf_slu.text.marks import SENTENCE_MARKS, split_marks
from hf_slu.text.patterns import find_matches
from hf_slu.text.value_index import ValueIndex, index_of, keyed_words
from hf_slu.text.words import Span, fold

Match = tuple[str, int, int]  # a slot's name, and the offsets


class Matcher:
    """Case and the punctuation within a value do not matter. Marks at its edges do: they tell 14" from 14."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.patterns = [(slot, pattern) for slot, patterns in lexicon.patterns.items() for pattern in patterns]
        self.index = index_of(lexicon) if lexicon.values else None

    def find(self, text: str) -> Iterator[Match]:
        """Yield the longest values from each word on, and then each regex's matches."""
        words, covered = keyed_words(text) if self.index else [], 0
        for first in range(len(words)):
            if self.index and (matches := list(_values_from(self.index, text, words, first))):
                longest = max(end - start for _, start, end in matches)
                matches = [(slot, start, end) for slot, start, end in matches if end - start == longest]
                if matches[0][2] > covered:
                    covered = matches[0][2]
                    yield from sorted(matches)
        for slot, pattern in self.patterns:
            yield from ((slot, start, end) for start, end in find_matches(pattern, text))


def _values_from(index: ValueIndex, text: str, words: list[tuple[str, Span]], first: int) -> Iterator[Match]:
    key, start = "", words[first][1][0]
    for word, (_, end) in words[first:]:
        key = f"{key} {word}" if key else word
        if (entries := index.with_words(key)) is None:
            return
        for slot, value in entries:
            opening, core, closing = split_marks(fold(value))
            if " ".join(word for word, _ in keyed_words(core or value)) != key:
                continue
            opening, closing = (opening, closing.rstrip(SENTENCE_MARKS)) if core else ("", "")
            left, right = max(start - len(opening), 0), end + len(closing)
            if fold(text[left:start]) == opening and fold(text[end:right]) == closing:
                yield slot, left, right
