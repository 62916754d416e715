"""Teach a model what a conversation brings, from rows that each hold one whole request."""

from collections.abc import Iterator, Sequence

from hf_slu.core.messages import counted
from hf_slu.core.nesting import is_intent_set, part_of, requests, tree
from hf_slu.core.record import Input, Record
from hf_slu.data.edits.answers import ENGLISH_NON_ANSWERS, Answers
from hf_slu.data.edits.chance import Editor, OneOf
from hf_slu.data.edits.joining import Joiner, Merger, links_for
from hf_slu.models.configuration import SLUConfig
from hf_slu.models.encoders import seems_english

# The shares of the rows that get each edit.
_BARE_ANSWERS, _AFTER_QUESTIONS = 0.06, 0.1
_JOINED, _LINKED_WITHIN, _MERGED = 0.12, 0.04, 0.3
_TEXTS = 3000  # to tell the language by


def conversation_edit(config: SLUConfig, rows: Sequence[Record]) -> Editor:
    shares: list[tuple[Editor, float]] = []
    texts = [row["text"] for row in rows[:: len(rows) // _TEXTS + 1]]
    is_english = seems_english(texts)
    links = links_for(texts, is_english)
    if config.slots:
        answers = Answers(rows, ENGLISH_NON_ANSWERS if is_english else ())
        shares += [(answers.bare, _BARE_ANSWERS), (answers.after_question, _AFTER_QUESTIONS)]
    if config.finds_requests:
        joiner = Joiner(rows, links)
        shares += [(joiner.join, _JOINED), (joiner.link_within, _LINKED_WITHIN)]
    elif config.intent_sets:
        shares += [(Merger(rows, links), _MERGED)]
    return OneOf(*shares)


def has_cues(rows: Sequence[Input]) -> bool:
    return any(row.get("context", {}).get(name) for row in rows for name in ("asked", "said"))


def with_requests_apart(rows: Sequence[Record]) -> list[Record]:
    """Make a row of each request. An utterance of several stays too, but teaches only where it is cut."""

    def apart(row: Record) -> Iterator[Record]:
        if len(spans := requests(row)) < 2 or is_intent_set(row):
            yield row
            return
        yield from (part_of(row, request) for request in spans)
        yield {**row, "intent": None, "intents": spans, "slots": [], "slots_unlabeled": True, "synthetic": True}

    return [part for row in rows for part in apart(row)]


def lost_by_flattening(rows: Sequence[Record]) -> str:
    """Say what a flat model will not learn of the rows, if anything."""
    counts = {
        "with nested labels, of which only the innermost slots are learned": sum(
            any(node.children or node.type.is_intent for node in tree(row)) for row in rows
        ),
        "with none or several intents, which are learned as one name such as a+b": sum(map(is_intent_set, rows)),
        "with several requests, which are learned one by one": sum(len(requests(row)) > 1 for row in rows),
        "with a context, which is not used": sum(has_cues([row]) for row in rows),
    }
    return "; ".join(f"{counted(count, 'row')} {what}" for what, count in counts.items() if count)
