"""The record: what readers produce and models predict."""

from typing import NamedTuple, NotRequired, TypedDict


class Slot(TypedDict):
    """A span of the text. Offsets count code points, and `end` is exclusive."""

    slot: str
    start: int
    end: int
    value: str
    role: NotRequired[str]
    group: NotRequired[str]
    canonical: NotRequired[str]
    confidence: NotRequired[float]


class RankedIntent(TypedDict):
    intent: str
    confidence: float


class Record(TypedDict):
    """One utterance. `intent` is None where it is not labeled."""

    text: str
    intent: str | None
    slots: list[Slot]
    confidence: NotRequired[float]
    intent_ranking: NotRequired[list[RankedIntent]]
    in_scope: NotRequired[bool]
    scope_score: NotRequired[float]
    synthetic: NotRequired[bool]


class SlotType(NamedTuple):
    """What a tagger tells apart: a slot in one role and group."""

    slot: str
    role: str | None = None
    group: str | None = None

    @classmethod
    def of(cls, slot: Slot) -> "SlotType":
        return cls(slot["slot"], slot.get("role"), slot.get("group"))

    def at(self, text: str, start: int, end: int) -> Slot:
        """Return a slot of this type over `text[start:end]`."""
        slot: Slot = {"slot": self.slot, "start": start, "end": end, "value": text[start:end]}
        if self.role is not None:
            slot["role"] = self.role
        if self.group is not None:
            slot["group"] = self.group
        return slot

    def __str__(self) -> str:
        return self.slot + (f"@{self.role}" if self.role else "") + (f"#{self.group}" if self.group else "")
