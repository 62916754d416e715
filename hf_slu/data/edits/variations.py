"""Vary utterances freely. The results have no labels; a teacher gives them those."""

import random
import string
from collections.abc import Mapping, Sequence

from hf_slu.core.record import Record
from hf_slu.text.lexicon import Lexicon
from hf_slu.text.words import fold, is_unspaced, split_words, wording

from .swapping import ValueSwapper

_NEW_VALUE_WORDS, _NEW_FRAME_WORDS = 0.3, 0.08
_NEAR_WORDS, _LOST_WORDS = 0.25, 0.15  # outside values
_SPLICED = 0.25
_TRIES = 3


def varied_texts(
    rows: Sequence[Record], words: Sequence[str], near: Mapping[str, list[str]], lexicon: Lexicon, count: int, seed: int
) -> list[str]:
    """Return up to `count` new texts.

    Values are swapped, words are lost or replaced by `near` ones or by any of `words`, and some rows are spliced.
    """
    generator, swap = random.Random(seed), ValueSwapper(rows, 0.7, lexicon)
    by_intent: dict[str | None, list[Record]] = {}
    for row in rows:
        by_intent.setdefault(row["intent"], []).append(row)
    letters = set(string.ascii_lowercase).union(*(row["text"].lower() for row in rows))
    words = [word for word in words if len(word) > 2 and letters.issuperset(word)]  # not those of other languages
    known = [row["text"][start:end] for row in rows for start, end in split_words(row["text"])]

    def vary(row: Record) -> list[str]:
        row = swap(row, generator)
        text, parts, position = row["text"], [], 0
        for start, end in split_words(text):
            in_value = any(slot["start"] <= start < slot["end"] for slot in row["slots"])
            word = text[start:end]
            if generator.random() < (_NEW_VALUE_WORDS if in_value else _NEW_FRAME_WORDS) and word.isalpha():
                word = generator.choice(
                    words if words and not is_unspaced(word) and generator.random() < 0.8 else known
                )
            elif not in_value and fold(word) in near and generator.random() < _NEAR_WORDS:
                word = generator.choice(near[fold(word)])
            elif not row["slots"] and generator.random() < _LOST_WORDS:
                position = end
                continue
            parts.append(text[position:start] + word)
            position = end
        return parts

    seen, texts = {wording(row["text"]) for row in rows}, []
    # A student has only these texts to learn a rare intent from, so it gets more than its share.
    weights = [len(by_intent[row["intent"]]) ** -0.5 for row in rows]
    for row in generator.choices(rows, weights, k=_TRIES * count):
        parts = vary(row)
        if generator.random() < _SPLICED:
            other, cut = vary(generator.choice(by_intent[row["intent"]])), generator.random()
            parts = parts[: round(cut * len(parts))] + other[round(cut * len(other)) :]
        if (key := wording(text := "".join(parts).strip())) and key not in seen:
            seen.add(key)
            texts.append(text)
            if len(texts) == count:
                break
    return texts
