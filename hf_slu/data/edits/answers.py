"""Make up the questions that rows could have answered, so that a model learns what `asked` means from any data."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from hf_slu.core.nesting import Node, moved, tree, walk, with_tree
from hf_slu.core.record import Context, Record, has_slot_labels
from hf_slu.text.number_words import number_spellings
from hf_slu.text.words import folded_words

ENGLISH_NON_ANSWERS = (
    "yes, no, yeah, nope, ok, sure, stop, cancel, never mind, forget it, wait, help, what, why, pardon, go back, skip, "
    "start over, i don't know, not sure, no idea, doesn't matter, say that again, hold on, no thanks, hello, bye"
).split(", ")
_ANY_NUMBER, _SPELLED_NUMBERS = "0", set(number_spellings((), is_english=True).values())
_BARE_NUMBERS = [str(number) for number in (*range(1, 13), 15, 20, 30)]
# Shares of the bare answers.
_NON_ANSWER, _OTHER_QUESTION, _NUMBER_ALONE, _WITH_WORD_BEFORE = 0.1, 0.15, 0.5, 0.25
_OWN_SLOT = 0.4  # of the questions before a whole row


class Answers:
    """Edits that put a row after a question. `non_answers` are what people say in place of any value."""

    def __init__(self, rows: Iterable[Record], non_answers: Sequence[str] = ()) -> None:
        self.words: dict[str, set[str]] = defaultdict(set)
        self.mentions: dict[str, list[tuple[Record, list[Node]]]] = defaultdict(list)
        for row in rows:
            for path in (path for node in tree(row) for path in _paths(node)):
                self.mentions[path[-1].type.slot].append((row, path))
                self.words[path[-1].type.slot].update(_words(path[-1].label["value"]))
        self.names = sorted(self.mentions)
        values = {path[-1].label["value"].lower() for own in self.mentions.values() for _, path in own}
        self.non_answers = [text for text in non_answers if text not in values]

    def bare(self, row: Record, generator: random.Random) -> Record:
        """Replace the row by one value, as in "7" or "at 7 pm". A rare slot comes as often as any."""
        if not self.names:
            return row
        name = generator.choice(self.names)
        if self.non_answers and generator.random() < _NON_ANSWER:
            return _answer(generator.choice(self.non_answers), [], {"asked": [name]})
        source, (*around, node) = generator.choice(self.mentions[name])
        text, start, end, words = source["text"], node.start, node.end, _words(node.label["value"])
        own = source.get("context", {})
        context: Context = (own if set(own.get("asked", ())) <= {name} else {}) | {"asked": [name]}
        if generator.random() < _OTHER_QUESTION and (others := self._unlike(words)):
            context = {"asked": [generator.choice(others)]}  # a value that cannot be the answer stays what it is
        elif not node.children and _ANY_NUMBER in words and generator.random() < _NUMBER_ALONE:
            # The same numbers for every slot, so that only the question can tell which it is.
            text = generator.choice(_BARE_NUMBERS)
            start, end = 0, len(text)
        first = text.rfind(" ", 0, max(start - 1, 0)) + 1 if generator.random() < _WITH_WORD_BEFORE else start
        if any(slot["start"] < start and first < slot["end"] for slot in source["slots"]):
            first = start
        short = text[first:end]
        nodes = [one._replace(label=one.type.at(short, start - first, end - first)) for one in (*around, node)]
        nodes += [one._replace(label=moved(one.label, -first)) for one in walk(node.children)]
        return _answer(short, nodes, context)

    def after_question(self, row: Record, generator: random.Random) -> Record:
        """Ask for a slot of the row, or for any other: then the user has changed the subject. A real context stays."""
        if "context" in row or not has_slot_labels(row) or not self.names:
            return row
        own = [slot["slot"] for slot in row["slots"]]
        # A value alone is no change of subject. After another question it might well be that one's answer.
        is_bare = any(_words(slot["value"]) == _words(row["text"]) for slot in row["slots"])
        names = own if own and (generator.random() < _OWN_SLOT or is_bare) else self.names
        return {**row, "context": {"asked": [generator.choice(names)]}}

    def _unlike(self, words: set[str]) -> list[str]:
        return [name for name in self.names if self.words[name].isdisjoint(words)]


def _answer(text: str, nodes: list[Node], context: Context) -> Record:
    """Its intent is left open. The stand-in only holds any nested ones."""
    answer: Record = {"text": text, "intent": "answer", "slots": [], "context": context}
    return with_tree(answer, [node._replace(children=[]) for node in nodes]) | {"intent": None}


def _words(value: str) -> set[str]:
    return {_ANY_NUMBER if word.isdecimal() or word in _SPELLED_NUMBERS else word for word in folded_words(value)}


def _paths(node: Node) -> list[list[Node]]:
    """Return the way down to each slot."""
    inner = [[node, *path] for child in node.children for path in _paths(child)]
    return inner if node.type.is_intent else [[node], *inner]
