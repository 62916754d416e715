"""A count model of how labeled utterances are worded: their frames, and the values that fill them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from hf_slu.parsing.slots import Chunks

Event = tuple[tuple[Hashable, ...], Hashable]  # a context, from its weightiest part to its least, and what came next

FRAME, REPEAT, VALUE, LENGTH = range(4)
_EDGE = ""
_DISCOUNT, _STRENGTH = 0.8, 1.0
_LONG_VALUE = 4  # words; from here on, a value is as likely to end at one length as at the next


class Grammar:
    """Pitman-Yor back-off over the events of each parse, which can be counted in and out again.

    A tagger asks only how to label the words that are there. This asks how likely the words are
    under a parse, so every line of the logs bears on it: common phrasing belongs in the frame, rare
    words in a value, and a value that is seen elsewhere is seen whole.
    """

    def __init__(self, lines: Iterable[Sequence[str]], kinds: Sequence[str]) -> None:
        """`kinds` has an entry for each slot type. Types of one kind have their values in common."""
        words = Counter(word for line in lines for word in line)
        total = words.total()
        self.shares: dict[Hashable, float] = {word: count / total for word, count in words.items()}
        self.kinds = kinds
        self.counts: dict[tuple[Hashable, ...], dict[Hashable, int]] = {}
        self.totals: Counter[tuple[Hashable, ...]] = Counter()

    def events(self, words: tuple[str, ...], intent: int, chunks: Chunks) -> list[Event]:
        events: list[Event] = []
        frame: list[Hashable] = [_EDGE, _EDGE]
        position, seen = 0, set()
        for slot, first, last in chunks:
            frame += [*words[position:first], slot]
            position = last + 1
            events.append(((REPEAT, slot), slot in seen))
            seen.add(slot)
            kind, value = self.kinds[slot], words[first:position]
            for at, word in enumerate(value):
                events.append(((VALUE, kind, value[at - 1 : at], value[:at]), word))
                events.append(((LENGTH, kind, min(at + 1, _LONG_VALUE), word, value[:at]), at + 1 == len(value)))
        frame += [*words[position:], _EDGE]
        trigrams = zip(frame, frame[1:], frame[2:], strict=False)
        return events + [((FRAME, near, far, intent), now) for far, near, now in trigrams]

    def count(self, events: Iterable[Event], change: int) -> None:
        """As in Kneser-Ney smoothing, a shorter context counts the longer ones that had the outcome."""
        for context, outcome in events:
            for length in range(len(context), 0, -1):
                outcomes = self.counts.setdefault(context[:length], {})
                before = outcomes.pop(outcome, 0)
                self.totals[context[:length]] += change
                if before + change:
                    outcomes[outcome] = before + change
                    if before:
                        break

    def log_probability(self, event: Event) -> float:
        context, outcome = event
        probability = self.shares.get(outcome) or (0.3 / len(self.kinds) if context[0] == FRAME else 0.5)
        for length in range(1, len(context) + 1):
            if not (outcomes := self.counts.get(context[:length])):
                break
            kept = max(outcomes.get(outcome, 0) - _DISCOUNT, 0)
            passed_on = (_STRENGTH + _DISCOUNT * len(outcomes)) * probability
            probability = (kept + passed_on) / (self.totals[context[:length]] + _STRENGTH)
        return math.log(probability)
