"""Write an `Assessment` as one HTML page."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hf_slu.core.errors import SLUError
from hf_slu.core.files import write_lines
from hf_slu.core.record import Record, SlotType, has_slot_labels, innermost, slot_places

from .reliability import reliability

MAX_ERRORS = 5000
_MATRIX_INTENTS = 25
_MARK = '<meta name="generator" content="hf-slu">'


class Part(NamedTuple):
    """A stretch of an utterance, with its slot's name if it is one."""

    text: str
    slot: str | None = None
    wrong: bool = False


def check_report_path(path: Path) -> None:
    """An earlier report may be replaced, and no other file."""
    if path.is_dir() or (path.is_file() and _MARK.encode() not in path.read_bytes()[:500]):
        raise SLUError(f"{path} exists and is not a report. Choose another name, such as report.html.")


def write_report(assessment: Any, path: Path, title: str) -> None:
    from jinja2 import Environment, FileSystemLoader  # only a report needs it

    check_report_path(path)
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    # A sure mistake is the likeliest to be a wrong label or a real gap.
    errors = sorted(assessment.errors, key=lambda pair: -pair[0]["confidence"])[:MAX_ERRORS]
    mix_ups = [(pair, count) for pair, count in assessment.confusions.most_common() if pair[0] != pair[1]]
    page = templates.get_template("report.html.jinja").render(
        title=title,
        result=assessment,
        matrix=_matrix_intents(assessment, mix_ups),
        mix_ups=mix_ups[:15],
        curves={name: reliability(*outcomes) for name, outcomes in assessment.outcomes.items()},
        errors=[_error(got, want, assessment.has_slots) for got, want in errors],
    )
    write_lines(path, [page])


def _matrix_intents(assessment: Any, mix_ups: list[Any]) -> list[str]:
    """Return all the intents or, of too many to see, those most mixed up."""
    involved: Counter[str] = Counter(dict.fromkeys(assessment.intents, 0))
    for pair, count in mix_ups:
        involved.update({name: count for name in pair if name is not None})
    return sorted(name for name, _ in involved.most_common(_MATRIX_INTENTS))


def _error(got: Record, want: Record, has_slots: bool) -> dict[str, Any]:
    shared = slot_places(got) & slot_places(want) if has_slots and has_slot_labels(want) else slot_places(got)
    sides = [list(_parts(record, shared)) for record in (want, got)]
    return {
        "got": got,
        "want": want,
        "sides": sides,
        "wrong_intent": want["intent"] not in (None, got["intent"]),
        "wrong_slots": sorted({str(slot_type) for slot_type, _, _ in (slot_places(got) | slot_places(want)) - shared}),
    }


def _parts(record: Record, right: frozenset[Any]) -> Iterator[Part]:
    position = 0
    for slot in innermost(record):
        slot_type = SlotType.of(slot)
        yield Part(record["text"][position : slot["start"]])
        yield Part(slot["value"], str(slot_type), (slot_type, slot["start"], slot["end"]) not in right)
        position = slot["end"]
    yield Part(record["text"][position:])
