"""Make training rows as rough as real messages are: with typos, chatter, and numbers written the other way."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from hf_slu.core.record import Record
from hf_slu.data.edits.chatter import ENGLISH_CHATTER, Chatter
from hf_slu.data.edits.numerals import NumeralSwitch
from hf_slu.data.edits.typos import with_typos
from hf_slu.models.encoders import english_share
from hf_slu.models.loading import Checkpoint
from hf_slu.text.number_words import number_spellings
from hf_slu.text.words import folded_words, is_unspaced
from hf_slu.training.streams import Editor

from .near_words import nearest_words

# The shares of the rows that get each kind of noise.
_NUMERALS, _CHATTER, _TYPOS = 0.15, 0.3, 0.35
_MISSPELLED_WORDS = 0.22  # within such a row
_LINES = 3000  # of the logs, to tell the language by
_ENGLISH_SHARE = 0.15  # of texts with a common English word; a bot of keywords has few
_COURTESIES = ("thanks", "please", "sorry", "okay", "hmm")


def noise_for(checkpoint: Checkpoint, rows: Sequence[Record], logs: Sequence[str], strength: float) -> list[Editor]:
    if not strength:
        return []
    texts = [*(row["text"] for row in rows), *logs[:_LINES]]
    is_english, words = english_share(texts) >= _ENGLISH_SHARE, {word for text in texts for word in folded_words(text)}
    chatter = ENGLISH_CHATTER if is_english else _chatter_in_any_language(checkpoint, rows, words)
    edits: list[tuple[Editor, float]] = [
        (NumeralSwitch(number_spellings(words, is_english)), _NUMERALS),
        (chatter, _CHATTER),
        (partial(with_typos, rate=_MISSPELLED_WORDS), _TYPOS),
    ]
    return [partial(_sometimes, edit, strength * share) for edit, share in edits]


def _sometimes(edit: Editor, share: float, row: Record, generator: random.Random) -> Record:
    return edit(row, generator) if generator.random() < share else row


def _chatter_in_any_language(checkpoint: Checkpoint, rows: Sequence[Record], words: set[str]) -> Chatter:
    """A multilingual encoder knows the courtesies of each language, and the rows show its everyday words."""
    letters, courtesies = set().union(*words), list(_COURTESIES)
    in_values = {word for row in rows for slot in row["slots"] for word in folded_words(slot["value"])}
    if aligner := checkpoint.featurizer.aligner:
        candidates = [word for word in aligner.whole_words() if letters.issuperset(word) and word not in in_values]
        courtesies += [word for near in nearest_words(checkpoint, _COURTESIES, candidates).values() for word in near]
    intents_of = defaultdict(set)
    for row in rows:
        for word in folded_words(row["text"]):
            intents_of[word].add(row["intent"])
    # A word that many intents share says little about any of them.
    spread = Counter({word: len(intents) for word, intents in intents_of.items() if len(intents) > 2})
    everyday = [word for word, _ in spread.most_common(30) if word.isalpha() and not is_unspaced(word)]
    openers, closers = [*courtesies, *ENGLISH_CHATTER.openers[:10]], [*courtesies, *ENGLISH_CHATTER.closers[:10]]
    return Chatter(openers, closers, ENGLISH_CHATTER.hesitations, everyday)
