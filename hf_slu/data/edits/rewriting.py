"""Replace stretches of a row's text, and move its slots along."""

from collections.abc import Iterable
from typing import NamedTuple

from hf_slu.core.record import Record, Slot


class Change(NamedTuple):
    start: int
    end: int
    text: str


def rewrite(row: Record, changes: Iterable[Change]) -> Record:
    """The changes are apart. One across a slot's edge is passed over, and one inserted at an edge stays outside."""
    edges = [edge for slot in row["slots"] for edge in (slot["start"], slot["end"])]
    made = sorted(one for one in changes if not any(one.start < edge < one.end for edge in edges))
    text = row["text"]
    for start, end, new in reversed(made):
        text = text[:start] + new + text[end:]
    slots: list[Slot] = []
    for slot in row["slots"]:
        start = slot["start"] + sum(_growth(one) for one in made if one.end <= slot["start"])
        end = slot["end"] + sum(_growth(one) for one in made if one.start < slot["end"])
        slots.append({**slot, "start": start, "end": end, "value": text[start:end]})
    return {**row, "text": text, "slots": slots}


def _growth(change: Change) -> int:
    return len(change.text) - (change.end - change.start)
