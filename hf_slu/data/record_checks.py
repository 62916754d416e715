"""Check records that come from outside, and bring them into one shape."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record, Slot, SlotType, innermost

MAX_TEXT_CHARACTERS = 20_000


def as_record(row: Any, where: str) -> Record:
    """Return a clean copy of `row`, without what only predictions have. `where` opens any error."""
    try:
        if not isinstance(row, Mapping):
            raise SLUError(f'expected a record such as {{"text": ..., "intent": ...}}, found {row!r:.60}.')
        text = check_text(row.get("text"))
        slots = row.get("slots")
        if not isinstance(slots, list | tuple | None):
            raise SLUError(f'"slots" must be a list of {{"slot": ..., "start": ..., "end": ...}}, not {slots!r:.60}.')
        record: Record = {
            "text": text,
            "intent": _label(row.get("intent"), "intent"),
            "slots": sorted(
                (_slot(slot, text) for slot in slots or ()), key=lambda slot: (slot["start"], -slot["end"])
            ),
        }
    except SLUError as error:
        raise SLUError(f"{where}: {error}") from None
    if row.get("synthetic"):
        record["synthetic"] = True
    if row.get("slots_unlabeled") and not record["slots"]:
        record["slots_unlabeled"] = True
    return record


def check_text(text: Any) -> str:
    if not isinstance(text, str):
        raise SLUError('the row has no "text".' if text is None else f'"text" must be a string, not {text!r:.60}.')
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SLUError(f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise SLUError(f"character {error.start} of the text is half of a surrogate pair. Remove it.") from None
    return text


def _label(name: Any, what: str) -> str | None:
    if isinstance(name, bool) or not isinstance(name, str | int | None):
        raise SLUError(f"the {what} must be a name in quotes, not {name!r:.60}.")
    return None if name is None else unicodedata.normalize("NFC", check_text(str(name))).strip() or None


def _offset(number: Any) -> Any:
    """Tables turn 7 into 7.0 or "7"."""
    whole = number.is_integer() if isinstance(number, float) else isinstance(number, str) and number.isdecimal()
    return int(number) if whole and len(str(number)) < 10 else number


def _slot(raw: Any, text: str) -> Slot:
    name = _label(raw.get("slot"), "slot") if isinstance(raw, Mapping) else None
    if name is None:
        raise SLUError(f'each slot needs "slot", "start" and "end", but one is {raw!r:.80}.')
    start, end = _offset(raw.get("start")), _offset(raw.get("end"))
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise SLUError(
            f"slot {name!r} runs from {start!r} to {end!r}, but needs whole numbers with "
            f"0 <= start < end <= {len(text)}, the text's length."
        )
    value = text[start:end]
    if raw.get("value") not in (None, value):
        raise SLUError(
            f"slot {name!r} has the value {raw['value']!r}, but its offsets give {value!r}. Offsets count "
            'characters and exclude the end; put a normalized value in "canonical".'
        )
    if value.isspace():
        raise SLUError(f"slot {name!r} covers only white space. Correct its offsets.")
    start, end = end - len(value.lstrip()), start + len(value.rstrip())
    slot = SlotType(name, _label(raw.get("role"), "role"), _label(raw.get("group"), "group")).at(text, start, end)
    if canonical := _label(raw.get("canonical"), "canonical value"):
        slot["canonical"] = canonical
    return slot


def frame(record: Record) -> str:
    """Return the text with each value replaced by its slot's name."""
    text = record["text"]
    for slot in reversed(innermost(record)):
        text = f"{text[: slot['start']]}[{slot['slot']}]{text[slot['end'] :]}"
    return text
