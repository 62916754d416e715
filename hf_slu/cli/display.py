"""Results for people. Users' text is shown as text: never as markup, and without control characters."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.prompt import Confirm
from rich.table import Column, Table
from rich.text import Text
from tqdm import tqdm

from hf_slu.core.messages import counted, say
from hf_slu.core.record import Record
from hf_slu.data.checking import Findings
from hf_slu.data.corpus import Corpus
from hf_slu.data.notation.rendering import one_line
from hf_slu.data.writing import json_line
from hf_slu.evaluation.assessment import Assessment, LabelScore
from hf_slu.evaluation.bootstrap import Difference
from hf_slu.parsing.calibration import DEFAULT_SCOPE_THRESHOLD


def ask(question: str) -> bool:
    return Confirm.ask(question, console=Console(stderr=True), default=False)


def records(rows: Iterable[Record]) -> tuple[int, str] | None:
    """Print JSON lines. If some have an error, return their number and the first error."""
    count, first = 0, ""
    # They are counted on a terminal's stderr, unless they scroll by there themselves.
    for row in tqdm(rows, "Predicting", unit=" lines", delay=5, disable=sys.stdout.isatty() or None):
        sys.stdout.write(f"{json_line(row)}\n")
        if "error" in row:
            count, first = count + 1, first or row["error"]
    return (count, first) if count else None


def scores(values: Mapping[str, float], intervals: Mapping[str, tuple[float, float]] | None = None) -> None:
    ranges = {name: f"{low:.1f} to {high:.1f}" for name, (low, high) in (intervals or {}).items()}
    rows = {name: [value, ranges.get(name, "")] for name, value in values.items()}
    _table(["score", "", "95% interval" if ranges else ""], rows)


def assessment(result: Assessment, lead: Mapping[str, Difference]) -> None:
    _table(["intent", *LabelScore._fields], result.intents)
    _table(["slot", *LabelScore._fields], result.slots)
    _table(["argument", *LabelScore._fields], result.arguments)
    by_threshold = {str(threshold): list(shares.values()) for threshold, shares in result.thresholds.items()}
    _table(["scope threshold", *result.thresholds[DEFAULT_SCOPE_THRESHOLD]], by_threshold)
    scores(result.scores, result.intervals)
    coverage = {
        f"{precision}%": [
            f"{one.answered:.1f}%",
            "" if one.threshold is None else str(one.threshold),
            one.rows,
            one.note,
        ]
        for precision, one in result.coverage.items()
    }
    _table(["call precision", "answered", "from confidence", "rows", ""], coverage)
    rows = {
        name: [f"{one.difference:+.2f}", f"{one.low:+.1f} to {one.high:+.1f}", f"{one.p:.3f}"]
        for name, one in lead.items()
    }
    _table(["lead over the other model", "", "95% interval", "p"], rows)


def assessment_as_json(result: Assessment, lead: Mapping[str, Difference]) -> None:
    def rounded(values: Mapping[str, float], digits: int = 2) -> dict[str, float]:
        return {name: round(value, digits) for name, value in values.items()}

    details = {
        "intervals": {name: [round(edge, 2) for edge in edges] for name, edges in result.intervals.items()},
        "intents": {name: rounded(one._asdict()) for name, one in result.intents.items()},
        "slots": {name: rounded(one._asdict()) for name, one in result.slots.items()},
        "arguments": {name: rounded(one._asdict()) for name, one in result.arguments.items()},
        # A rounded threshold would let other rows through.
        "coverage": {
            str(precision): one._asdict() | {"answered": round(one.answered, 2), "too_few_rows": one.too_few_rows}
            for precision, one in result.coverage.items()
        },
        "thresholds": {str(threshold): rounded(shares) for threshold, shares in result.thresholds.items()},
        "lead": {name: rounded(one._asdict(), 3) for name, one in lead.items()},
    }
    print(json_line(rounded(result.scores) | {name: part for name, part in details.items() if part}))


def converted(corpus: Corpus, output: Path) -> None:
    for note in [*corpus.notes, *(f"{where}: {message}" for _, where, message in corpus.problems)]:
        say(one_line(note))
    slots = sum(len(example.record["slots"]) for example in corpus.examples)
    say(f"Wrote {counted(len(corpus.examples), 'utterance')} with {counted(slots, 'slot')} to {output}")


def findings(found: Findings) -> None:
    totals = {"utterance": found.utterances, "intent": len(found.intents), "slot mention": sum(found.slots.values())}
    print(", ".join(counted(count, noun) for noun, count in totals.items()), end="\n\n")
    if len(found.splits) > 1:
        _counts("split", "utterances", found.splits)
    _counts("intent", "utterances", found.intents)
    _counts("slot", "mentions", found.slots)
    print(f"Problems: {len(found.problems) or 'none'}")
    for problem in found.problems:
        print(one_line(f"{problem.where}: {problem.kind}: {problem.message}"))
    if found.notes:
        print("\nNot carried over:")
        print(*map(one_line, found.notes), sep="\n")


def _counts(what: str, unit: str, counts: Mapping[str, int]) -> None:
    _table([what, unit], {name: [count] for name, count in counts.items()})


def _table(headings: Sequence[str], rows: Mapping[str, Sequence[object]]) -> None:
    columns = [Column(headings[0], overflow="fold"), *(Column(heading, justify="right") for heading in headings[1:])]
    table = Table(*columns, box=None, pad_edge=False)
    for name, cells in rows.items():
        table.add_row(
            Text(one_line(name)), *(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
        )
    if rows:
        Console().print(table, "")
