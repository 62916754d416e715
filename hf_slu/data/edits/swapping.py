"""Make new rows by swapping slot values between utterances."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from hf_slu.core.nesting import Node, moved, tree, walk, with_tree
from hf_slu.core.record import Record, SlotType
from hf_slu.text.lexicon import Lexicon

from .rewriting import Change, rewrite

Kind = str | SlotType


class ValueSwapper:
    """Replaces values by others of the same kind.

    Slots whose names end in the same dotted part, such as `fromloc.city_name` and
    `toloc.city_name`, are of one kind, as are a slot's roles. Where a slot has a list of values,
    half of its replacements come from there, however long the list is.

    A value can be what tells two intents apart, as in "find a song" and "find movie times". So an
    intent borrows from the others only as often as its own values are new: freely for names, and
    hardly at all where it repeats a few.

    A value comes as often as it occurs. In pseudo-labels, most distinct values of a slot with few true ones are
    mistakes, and drawing them evenly would teach those more than the true ones.

    A slot that holds others is replaced together with them, or else they are replaced within it.
    """

    def __init__(self, rows: Iterable[Record], rate: float = 0.5, lexicon: Lexicon | None = None) -> None:
        self.rate = rate
        distinct = {(row["text"], row["intent"]): row for row in rows}.values()
        found = [(row["intent"], node) for row in distinct for node in walk(tree(row)) if not node.type.is_intent]
        self.holders = {node.type for _, node in found if node.children}
        self.own: dict[tuple[str | None, Kind], list[str]] = {}
        self.all: dict[Kind, list[str]] = {}
        self.donors: dict[Kind, dict[str, Node]] = defaultdict(dict)
        for intent, node in found:
            kind, value = self._kind(node), node.label["value"]
            self.own.setdefault((intent, kind), []).append(value)
            self.all.setdefault(kind, []).append(value)
            self.donors[kind].setdefault(value, node)
        self.novelty = {key: list(Counter(values).values()).count(1) / len(values) for key, values in self.own.items()}
        self.listed = lexicon.values if lexicon else {}

    def __call__(self, row: Record, generator: random.Random) -> Record:
        """Return a copy of `row` in which each value is swapped with probability `rate`."""
        nodes, changes, growth = tree(row), [], 0
        brought: list[Node] = []
        for old, value in self._swaps(nodes, row["intent"], generator):
            old.children.clear()
            if donor := self.donors.get(old.type, {}).get(value):
                distance = old.start + growth - donor.start
                brought += [one._replace(label=moved(one.label, distance), children=[]) for one in walk(donor.children)]
            changes.append(Change(old.start, old.end, value))
            growth += len(value) - (old.end - old.start)
        swapped = rewrite(with_tree(row, nodes), changes)
        if brought:  # the labels of both are listed, and their spans then say what holds what
            swapped = with_tree(swapped, tree(with_tree(swapped, tree(swapped) + brought)))
        slots = [SlotType.of(slot).at(swapped["text"], slot["start"], slot["end"]) for slot in swapped["slots"]]
        return {**swapped, "slots": slots}

    def _swaps(self, nodes: list[Node], intent: str | None, generator: random.Random) -> Iterator[tuple[Node, str]]:
        for node in nodes:
            is_due = not node.type.is_intent and generator.random() < self.rate
            if is_due and (candidates := self._candidates(intent, node, generator)):
                yield node, generator.choice(candidates)
            else:
                yield from self._swaps(node.children, intent, generator)

    def _candidates(self, intent: str | None, node: Node, generator: random.Random) -> list[str] | None:
        is_plain = node.type not in self.holders and node.type.choice is None
        if is_plain and (listed := self.listed.get(node.type.slot)) and generator.random() < 0.5:
            return listed
        key = intent, self._kind(node)
        return self.all.get(key[1]) if generator.random() < self.novelty.get(key, 1) else self.own[key]

    def _kind(self, node: Node) -> Kind:
        return node.type if node.type in self.holders or node.children or node.type.choice else kind_of(node.type.slot)


def kind_of(slot_name: str) -> str:
    return slot_name.rpartition(".")[2]
