"""Results for people. Users' text is shown as text: never as markup, and without control characters."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from rich.console import Console
from rich.prompt import Confirm
from rich.table import Column, Table
from rich.text import Text
from tqdm import tqdm

from hf_slu.data.checking import Findings
from hf_slu.data.corpus import Corpus
from hf_slu.data.rendering import one_line
from hf_slu.models.schema import Record, SlotType


def ask(question: str) -> bool:
    return Confirm.ask(question, console=Console(stderr=True), default=False)


def counted(records: Iterable[Record]) -> Iterable[Record]:
    """Count on a terminal's stderr, unless the records themselves scroll by there."""
    return tqdm(records, "Predicting", unit=" lines", delay=5, disable=sys.stdout.isatty() or None)


def scores(values: Mapping[str, float]) -> None:
    _table("score", "", {name: f"{value:.2f}" if isinstance(value, float) else value for name, value in values.items()})


def parses(records: Iterable[Record]) -> None:
    table = Table("utterance", "intent", "slots", box=None, pad_edge=False, padding=(0, 2))
    for record in records:
        slots = (f"{SlotType.of(slot)} = {one_line(slot['value'])}" for slot in record["slots"])
        table.add_row(Text(one_line(record["text"])), Text(one_line(record["intent"] or "")), Text("\n".join(slots)))
    Console().print(table)


def converted(corpus: Corpus, output: Path) -> None:
    for note in corpus.notes:
        print(one_line(note), file=sys.stderr)
    slots = sum(len(example.record["slots"]) for example in corpus.examples)
    print(f"Wrote {len(corpus.examples):,} utterances with {slots:,} slots to {output}", file=sys.stderr)


def findings(found: Findings) -> None:
    print(
        f"{found.utterances:,} utterances, {len(found.intents)} intents, {sum(found.slots.values()):,} slot mentions\n"
    )
    if len(found.splits) > 1:
        _table("split", "utterances", found.splits)
    _table("intent", "utterances", found.intents)
    _table("slot", "mentions", found.slots)
    print(f"Problems: {len(found.problems) or 'none'}")
    for problem in found.problems:
        print(one_line(f"{problem.where}: {problem.kind}: {problem.message}"))
    if found.notes:
        print("\nNot carried over:")
        print(*map(one_line, found.notes), sep="\n")


def _table(what: str, unit: str, values: Mapping[str, object]) -> None:
    table = Table(Column(what, overflow="fold"), Column(unit, justify="right"), box=None, pad_edge=False)
    for name, value in values.items():
        table.add_row(Text(one_line(name)), str(value))
    if values:
        Console().print(table, "")
