"""Read a misspelled word as the word of the vocabulary that is one slip away."""

from collections.abc import Iterable, Iterator

SHORTEST_CORRECTED, _LONGEST = 4, 24  # letters; shorter words are too often a slip away from another by chance


class Speller:
    """Two words are one slip apart if they are equal once a letter is left out of one or both, at the same place."""

    def __init__(self, words: Iterable[str]) -> None:
        """Of several words that are as near, the earliest wins."""
        self.ranks = {word: rank for rank, word in enumerate(words) if word.isalpha() and 3 < len(word) < _LONGEST}
        self.shortened: dict[str, list[str]] = {}
        for word in self.ranks:
            for short in set(_one_letter_less(word)):
                self.shortened.setdefault(short, []).append(word)

    def correct(self, typed: str) -> str:
        if not SHORTEST_CORRECTED <= len(typed) <= _LONGEST:
            return typed
        found = list(self.shortened.get(typed, ()))
        for short in _one_letter_less(typed):
            found += [short] * (short in self.ranks)
            found += [word for word in self.shortened.get(short, ()) if _is_swap_or_change(typed, word)]
        return min(found, key=self.ranks.__getitem__, default=typed)


def _one_letter_less(word: str) -> Iterator[str]:
    """The first letter stays, as it is seldom wrong and often all that tells two names apart."""
    return (word[:at] + word[at + 1 :] for at in range(1, len(word)))


def _is_swap_or_change(typed: str, word: str) -> bool:
    places = [at for at, (one, other) in enumerate(zip(typed, word, strict=True)) if one != other]
    return len(places) == 1 or (places[-1] == places[0] + 1 and sorted(typed) == sorted(word))
