"""What a user knows about slot values: lists, synonyms and patterns. Free of torch."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import regex

from hf_slu.core.errors import SLUError

from .words import Span, fold, is_punctuation, split_words, wording

ANY_SLOT = ""
_PATTERN_SECONDS = 1.0


@dataclass
class Lexicon:
    """All three map a slot's name to its entries. A synonym under `ANY_SLOT` holds for every slot."""

    values: dict[str, list[str]] = field(default_factory=dict)
    synonyms: dict[str, dict[str, str]] = field(default_factory=dict)
    patterns: dict[str, list[str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.values or self.synonyms or self.patterns)

    def add_value(self, slot: str, value: str, canonical: str | None = None) -> None:
        if value := value.strip():
            self.values.setdefault(_composed(slot), []).append(value)
            if canonical:
                self.add_synonym(value, canonical, slot)

    def add_synonym(self, value: str, canonical: str, slot: str = ANY_SLOT) -> None:
        synonyms = self.synonyms.setdefault(_composed(slot), {})
        synonyms.setdefault(_key(canonical), canonical)
        synonyms[_key(value)] = canonical

    def add_pattern(self, slot: str, pattern: str, where: object) -> None:
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError) as error:
            raise SLUError(f"{where}: the pattern {pattern!r:.80} of {slot!r} is not a valid regex: {error}.") from None
        self.patterns.setdefault(_composed(slot), []).append(pattern)

    def update(self, other: "Lexicon") -> None:
        for own, added in ((self.values, other.values), (self.patterns, other.patterns)):
            for slot, entries in added.items():
                own[slot] = list(dict.fromkeys(own.get(slot, []) + entries))
        for slot, synonyms in other.synonyms.items():
            self.synonyms.setdefault(slot, {}).update(synonyms)

    def canonical(self, slot: str, value: str) -> str | None:
        key = _key(value)
        return self.synonyms.get(slot, {}).get(key) or self.synonyms.get(ANY_SLOT, {}).get(key)


class Matcher:
    """Finds the runs of words that a slot's list or pattern covers."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.patterns = [
            (slot, regex.compile(pattern, regex.IGNORECASE))
            for slot, patterns in lexicon.patterns.items()
            for pattern in patterns
        ]
        self.slots_of: dict[str, set[str]] = {}  # a value's opening words are keys too, with no slots
        for slot, values in lexicon.values.items():
            for words in (wording(value).split(" ") for value in values):
                for length in range(1, len(words) + 1):
                    self.slots_of.setdefault(" ".join(words[:length]), set())
                self.slots_of[" ".join(words)].add(slot)

    def find(self, text: str, spans: Sequence[Span]) -> Iterator[tuple[str, int, int]]:
        """Yield `(slot, first word, last word)`: the longest value from each word on, then each pattern's matches."""
        words = [
            (at, fold(text[start:end])) for at, (start, end) in enumerate(spans) if not is_punctuation(text[start])
        ]
        covered = -1
        for position, (first, key) in enumerate(words):
            best, end = None, position
            while key in self.slots_of:
                best = (self.slots_of[key], words[end][0]) if self.slots_of[key] else best
                end += 1
                key = f"{key} {words[end][1]}" if end < len(words) else "\n"
            if best and best[1] > covered:
                covered = best[1]
                yield from ((slot, first, covered) for slot in best[0])
        if self.patterns:
            yield from self._find_patterns(text, spans)

    def _find_patterns(self, text: str, spans: Sequence[Span]) -> Iterator[tuple[str, int, int]]:
        edges = {edge for span in split_words(text) for edge in span}
        for slot, pattern in self.patterns:
            try:
                found = [match.span() for match in pattern.finditer(text, timeout=_PATTERN_SECONDS)]
            except TimeoutError:
                raise SLUError(
                    f"The pattern {pattern.pattern!r} takes too long on {text[:40]!r}. Simplify it."
                ) from None
            for start, end in found:
                inside = [at for at, span in enumerate(spans) if start <= span[0] and span[1] <= end]
                if inside and {start, end} <= edges:
                    yield slot, inside[0], inside[-1]


def _composed(slot: str) -> str:
    """Spell a name as records do. macOS stores a file's name with its accents apart."""
    return unicodedata.normalize("NFC", slot)


def _key(value: str) -> str:
    """Case and spacing aside. Punctuation stays, as it is what tells C from C#."""
    return " ".join(fold(value).split())
