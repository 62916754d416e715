"""Make new rows by swapping slot values between utterances."""

import random
from collections import defaultdict
from collections.abc import Iterable

from hf_slu.models.lexicon import ANY_SLOT, Lexicon
from hf_slu.models.schema import Record, Slot, SlotType
from hf_slu.models.words import fold

from .record import innermost


class ValueSwapper:
    """Replaces values by others of the same kind.

    Slots whose names end in the same dotted part, such as `fromloc.city_name` and
    `toloc.city_name`, are of one kind, as are a slot's roles. Where a slot has a list of values,
    half of its replacements come from there, however long the list is.
    """

    def __init__(self, rows: Iterable[Record], rate: float = 0.5, lexicon: Lexicon | None = None) -> None:
        self.rate = rate
        lexicon = lexicon or Lexicon()
        values: dict[str, dict[str, str]] = defaultdict(dict)
        meanings: dict[str, set[str | None]] = defaultdict(set)
        for row in rows:
            for slot in row["slots"]:
                values[_kind(slot["slot"])].setdefault(fold(slot["value"]), slot["value"])
                meanings[slot["slot"]].add(lexicon.canonical(slot["slot"], slot["value"]))
        self.values = {kind: list(found.values()) for kind, found in values.items()}
        shared = lexicon.synonyms.get(ANY_SLOT, {})
        self.listed = {
            name: [*lexicon.values.get(name, ()), *(value for value, meaning in shared.items() if meaning in seen)]
            for name, seen in meanings.items()
        }

    def __call__(self, row: Record, generator: random.Random) -> Record:
        """Return a copy of `row` in which each value is swapped with probability `rate`."""
        text, position = "", 0
        slots: list[Slot] = []
        for slot in innermost(row):
            value = slot["value"]
            if generator.random() < self.rate:
                listed = self.listed.get(slot["slot"])
                value = generator.choice(
                    listed if listed and generator.random() < 0.5 else self.values[_kind(slot["slot"])]
                )
            text += row["text"][position : slot["start"]]
            text, position = text + value, slot["end"]
            slots.append(SlotType.of(slot).at(text, len(text) - len(value), len(text)))
        return {**row, "text": text + row["text"][position:], "slots": slots}


def _kind(slot: str) -> str:
    return slot.rpartition(".")[2]
