"""Make new rows by swapping slot values between utterances."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable

from hf_slu.core.record import Record, Slot, SlotType, innermost
from hf_slu.text.lexicon import Lexicon


class ValueSwapper:
    """Replaces values by others of the same kind.

    Slots whose names end in the same dotted part, such as `fromloc.city_name` and
    `toloc.city_name`, are of one kind, as are a slot's roles. Where a slot has a list of values,
    half of its replacements come from there, however long the list is.

    A value can be what tells two intents apart, as in "find a song" and "find movie times". So an
    intent borrows from the others only as often as its own values are new: freely for names, and
    hardly at all where it repeats a few.
    """

    def __init__(self, rows: Iterable[Record], rate: float = 0.5, lexicon: Lexicon | None = None) -> None:
        self.rate = rate
        counts: dict[tuple[str | None, str], Counter[str]] = defaultdict(Counter)
        everywhere: dict[str, dict[str, None]] = defaultdict(dict)
        for row in {(row["text"], row["intent"]): row for row in rows}.values():
            for slot in row["slots"]:
                counts[row["intent"], kind_of(slot["slot"])][slot["value"]] += 1
                everywhere[kind_of(slot["slot"])][slot["value"]] = None
        self.own = {key: list(found) for key, found in counts.items()}
        self.novelty = {key: list(found.values()).count(1) / found.total() for key, found in counts.items()}
        self.all = {kind: list(found) for kind, found in everywhere.items()}
        self.listed = lexicon.values if lexicon else {}

    def __call__(self, row: Record, generator: random.Random) -> Record:
        """Return a copy of `row` in which each value is swapped with probability `rate`."""
        text, position = "", 0
        slots: list[Slot] = []
        for slot in innermost(row):
            value = slot["value"]
            if generator.random() < self.rate:
                value = generator.choice(self._candidates(row["intent"], slot, generator) or [value])
            text += row["text"][position : slot["start"]] + value
            position = slot["end"]
            slots.append(SlotType.of(slot).at(text, len(text) - len(value), len(text)))
        return {**row, "text": text + row["text"][position:], "slots": slots}

    def _candidates(self, intent: str | None, slot: Slot, generator: random.Random) -> list[str] | None:
        if (listed := self.listed.get(slot["slot"])) and generator.random() < 0.5:
            return listed
        key = intent, kind_of(slot["slot"])
        return self.all.get(key[1]) if generator.random() < self.novelty.get(key, 1) else self.own[key]


def kind_of(slot_name: str) -> str:
    return slot_name.rpartition(".")[2]
