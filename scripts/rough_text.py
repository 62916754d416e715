"""Rough copies of test rows. On purpose, the slips and phrases are not those that training adds."""

import random
import re
import string

from hf_slu.core.record import Record
from hf_slu.data.edits.rewriting import Change, rewrite

MISSPELLED_WORDS = 0.2
OPENERS = ("howdy partner", "pardon me but", "ummm", "right then", "yeah basically", "do me a favor and", "erm")
CLOSERS = ("ta", "much obliged", "when you have a sec", "if that's ok", "thanks in advance", "appreciate it")


def with_typos(row: Record, generator: random.Random) -> Record:
    """In a fifth of the words of four letters or more, drop, add, replace or move any one letter."""
    changes = []
    for found in re.finditer(r"[^\W\d_]{4,}", row["text"]):
        if generator.random() < MISSPELLED_WORDS:
            at, letter = generator.randrange(len(found[0]) - 1), generator.choice(string.ascii_lowercase)
            before, one, other, after = found[0][:at], found[0][at], found[0][at + 1], found[0][at + 2 :]
            slip = generator.choice([one, one + letter + other, one + letter, other + one])
            changes.append(Change(found.start(), found.end(), before + slip + after))
    return rewrite(row, changes)


def with_chatter(row: Record, generator: random.Random) -> Record:
    end = len(row["text"])
    opener, closer = generator.choice(OPENERS), generator.choice(CLOSERS)
    return rewrite(row, [Change(0, 0, f"{opener} "), Change(end, end, f" {closer}")])


ROUGHENINGS = {"typos": with_typos, "chatter": with_chatter}
