"""The schema: the intents and slots that a model knows. Checkpoints and exports keep it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .record import Record, SlotType

OUT_OF_SCOPE = "out_of_scope"
_OUT_OF_SCOPE_NAMES = {OUT_OF_SCOPE, "oos", "nlu_fallback"}


def is_out_of_scope(intent: str | None) -> bool:
    """Whether rows of this intent are examples of what the model is not for."""
    return intent is not None and intent.lower() in _OUT_OF_SCOPE_NAMES


def in_scope_rows(rows: Iterable[Record]) -> list[Record]:
    return [row for row in rows if not is_out_of_scope(row["intent"])]


class Schema(NamedTuple):
    """Labels are in the order of a model's scores.

    Attributes:
        added_intents: Those of `intents` that the user's bot does not have, because `--out-of-scope` brought them.
    """

    intents: Sequence[str] = ()
    slot_types: Sequence[SlotType] = ()
    added_intents: Sequence[str] = ()

    @classmethod
    def of(cls, rows: Sequence[Record]) -> "Schema":
        intents = {row["intent"] for row in rows if row["intent"] is not None}
        slot_types = {SlotType.of(slot) for row in rows for slot in row["slots"]}
        return cls(sorted(intents), sorted(slot_types, key=repr))

    @property
    def labels(self) -> set[str | SlotType]:
        return {*self.intents, *self.slot_types}

    def extended(self, other: "Schema") -> "Schema":
        """Append the labels that are new. The known ones keep their places."""
        return Schema(
            list(dict.fromkeys([*self.intents, *other.intents])),
            list(dict.fromkeys([*self.slot_types, *other.slot_types])),
            [*self.added_intents, *(intent for intent in other.added_intents if intent not in self.intents)],
        )

    def to_json(self) -> dict[str, Any]:
        slots = [{key: name for key, name in one._asdict().items() if name is not None} for one in self.slot_types]
        return {"intents": list(self.intents), "slots": slots, "added_intents": list(self.added_intents)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Schema":
        return cls(saved["intents"], [SlotType(**slot) for slot in saved["slots"]], saved.get("added_intents", []))
