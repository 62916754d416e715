"""Write a row's numbers the other way: digits as words, and words as digits."""

import random
from collections.abc import Mapping

import regex

from hf_slu.core.record import Record

from .rewriting import Change, rewrite


class NumeralSwitch:
    def __init__(self, spellings: Mapping[int, str]) -> None:
        digits = {word: str(number) for number, word in spellings.items() if number > 1}  # "one" is also a pronoun
        self.other_way = digits | {str(number): word for number, word in spellings.items()}
        forms = "|".join(sorted(self.other_way, key=len, reverse=True))
        self.pattern = regex.compile(rf"(?<!\S)(?:{forms})(?=[.,!?]?(?:\s|$))" if forms else "(?!)", regex.IGNORECASE)

    def __call__(self, row: Record, generator: random.Random) -> Record:
        found = self.pattern.finditer(row["text"])
        changes = [Change(one.start(), one.end(), self.other_way.get(one[0].lower(), one[0])) for one in found]
        return rewrite(row, changes)
