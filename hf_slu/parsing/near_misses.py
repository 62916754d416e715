"""Give a misspelled or plural value the canonical form of the listed one that was meant."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from hf_slu.text.features import UNKNOWN_ID, Featurizer
from hf_slu.text.lexicon import ANY_SLOT, synonym_key
from hf_slu.text.privacy import is_hidden
from hf_slu.text.value_index import index_of, sound_key
from hf_slu.text.words import folded_words

_SHORTEST, _LONGEST = 5, 60  # letters; of shorter words, too many are one letter apart
_SOUND_LETTERS = "abdfgjklmnprstvx"
_JOINERS = regex.compile(r"(?<=\p{L})[\s'.-]+(?=\p{L})")


class Canonicalizer:
    def __init__(self, featurizer: Featurizer) -> None:
        self.featurizer, self.lexicon = featurizer, featurizer.lexicon
        self.index = index_of(self.lexicon)
        self._near_miss = lru_cache(2**12)(self._find_near_miss)

    def __call__(self, slot: str, value: str) -> str | None:
        has_entries = slot in self.lexicon.values or slot in self.lexicon.synonyms or ANY_SLOT in self.lexicon.synonyms
        return (self.lexicon.canonical(slot, value) or self._near_miss(slot, value)) if has_entries else None

    def _find_near_miss(self, slot: str, value: str) -> str | None:
        """No answer is better than a wrong one, so two listed values that are as near give none."""
        if len(value) > _LONGEST:
            return None
        typed, sound = synonym_key(value), sound_key(value)
        entries = self.index.with_sounds({sound, sound[:-2], *_one_edit_away(sound)})
        listed = {one for owner, one in entries if owner in (slot, ANY_SLOT) and not is_hidden(one)}
        if typed in map(synonym_key, listed):
            return None
        meanings = {
            self.lexicon.canonical(slot, one) or one for one in listed if self._is_slip(typed, synonym_key(one))
        }
        # A list also holds its synonyms in lower case.
        return min(meanings) if len(set(map(synonym_key, meanings))) == 1 else None

    def _is_slip(self, typed: str, listed: str) -> bool:
        if _JOINERS.sub("", typed) == _JOINERS.sub("", listed):
            return True
        typed_words, listed_words = folded_words(typed), folded_words(listed)
        pairs = zip(typed_words, listed_words, strict=False)
        return len(typed_words) == len(listed_words) and all(
            one == other or self._is_slip_of(one, other) for one, other in pairs
        )

    def _is_slip_of(self, word: str, listed: str) -> bool:
        if not (word.isalpha() and listed.isalpha()):
            return False
        if (len(listed) > 2 and word in (f"{listed}s", f"{listed}es")) or (len(word) > 2 and listed == f"{word}s"):
            return True
        # A real word, or another first or last letter, makes another name: Columbia, Gambia, Mario.
        is_real = self.featurizer.word_id(word) != UNKNOWN_ID or self.featurizer.is_public(word)
        other_ending = len(word) == len(listed) and word[:-1] == listed[:-1]
        if is_real or len(listed) < _SHORTEST or other_ending or sound_key(word[0]) != sound_key(listed[0]):
            return False
        return sound_key(word) == sound_key(listed) or listed in _one_edit_away(word, listed)


def _one_edit_away(word: str, letters: str = _SOUND_LETTERS) -> Iterator[str]:
    alphabet = set(letters + word)
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in alphabet:
            yield before + letter + after
            yield before + letter + after[1:]
