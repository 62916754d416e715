"""Make training rows of rows with calls, and say what became of the arguments."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from hf_slu.core.declarations import Declarations
from hf_slu.core.messages import counted
from hf_slu.core.record import Record
from hf_slu.text.lexicon import Lexicon

from .alignment import Aligner, as_choice, needs_alignment
from .functions import arguments_of, declare_called


class CallRows:
    """Holds the alignment of a run's rows, which a model may improve later."""

    def __init__(self, rows: Sequence[Record], declared: Declarations, lexicon: Lexicon) -> None:
        declare_called(declared, rows)
        self.declared, self.aligner = declared, Aligner(rows, declared, lexicon)
        aligned = (one.as_row() for one in self.aligner.alignments)
        self.rows = [_as_logged(next(aligned)) if needs_alignment(row) else self._with_choices(row) for row in rows]

    def _with_choices(self, row: Record) -> Record:
        """Let a row with spans teach the tags that calls do. Only the tagger can tell "no pets" from "pets"."""
        slots: list[Any] = []
        for slot in row["slots"]:
            spec, value = self.declared.spec(slot["slot"], row["intent"]), slot.get("resolved", slot.get("canonical"))
            is_listed = slot["slot"] in self.aligner.choices and value in spec.values
            is_choice = is_listed or (spec.type == "boolean" and isinstance(value, bool))
            slots.append(slot | {"choice": as_choice(value)} if is_choice else slot)
        return {**row, "slots": slots}

    def refresh(self, rows: Sequence[Record]) -> None:
        """Bring copies of the rows up to date with the alignment, in place."""
        current = {_key(one.row): one.as_row() for one in self.aligner.alignments}
        for row in rows:
            if "calls" in row and (aligned := current.get(_key(row))):
                row["slots"] = aligned["slots"]
                if "slots_unlabeled" not in aligned:
                    row.pop("slots_unlabeled", None)

    def progress(self) -> str:
        total, open_rows = self.aligner.argument_count, [one for one in self.aligner.alignments if one.unplaced]
        placed = sum(len(one.slots) for one in self.aligner.alignments)
        rest = f" In {counted(len(open_rows), 'row')} still without one, only the function and the others are learned."
        return f"Found the words of {placed:,} of the calls' {total:,} arguments." + rest * bool(open_rows)

    def remarks(self) -> list[str]:
        remarks = [self.progress()] * bool(self.aligner.argument_count)
        if unspoken := self.aligner.unspoken:
            remarks.append(f"No text gives these arguments, so they are not learned: {_counted(unspoken)}.")
        if several := sum(row["intent"] is None and len(row.get("calls", ())) > 1 for row in self.rows):
            remarks.append(
                f"Only the arguments are learned from {counted(several, 'row')} with several calls. "
                "The functions are learned from the rows with one call."
            )
        arguments = (one for row in self.rows for one in arguments_of(row))
        if unknown := Counter(
            f"{one.function}.{one.name}"
            for one in arguments
            if one.name not in (self.declared.arguments_of(one.function) or ())
        ):
            remarks.append(f"The schema has no place for these arguments, so they are left out: {_counted(unknown)}.")
        for function, defaults in self.declared.defaults.items():
            remarks.append(f"Unless the text says otherwise, {function} gets {json.dumps(defaults)}, as its calls do.")
        return remarks


def calls_other_function(row: Record, declared: Declarations) -> bool:
    return any(call["name"] not in declared.intents for call in row.get("calls", ()))


def _as_logged(row: Record) -> Record:
    """A line that a language model labeled is real text, unlike the synthetic rows that vary others."""
    marked: Any = {("from_logs" if name == "synthetic" else name): value for name, value in row.items()}
    return marked


def _key(row: Record) -> str:
    return json.dumps([row["text"], row.get("context"), row["calls"]], sort_keys=True)


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(10))
