"""Run the cells of the two papers' tables, and print the tables with ours beside the paper's.

    python scripts/papers.py [TABLE...] [--claims] [--part 1/2] [--render] [--source FOLDER]

Each finished cell is appended to --results with its settings and seed, and is not run again. The cells
that carry a claim run first, with three seeds. To use two cores, start one process for each --part.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark import read, record
from paper_tables import TABLES, Row, System, Table

import hf_slu
from hf_slu.evaluation.scores import MAIN_SCORES

Cell = dict[str, Any]
GENERATED_ROWS = 1000


def cells_of(row: Row, column: str, task: str) -> list[Cell]:
    """A seed is that of the split and of training."""
    return [{"task": task, **row.system._asdict(), "seed": seed} for seed in range(3 if column in row.claims else 1)]


def pending(tables: list[Table], claims_only: bool) -> list[Cell]:
    ranked = [
        (column not in row.claims, cell)
        for table in tables
        for row in table.rows
        for column, task in table.columns.items()
        for cell in cells_of(row, column, task)
        if column in row.claims or not claims_only
    ]
    return list({json.dumps(cell): cell for _, cell in sorted(ranked, key=lambda pair: pair[0])}.values())


def run(cell: Cell, source: Path | None) -> dict[str, float]:
    system, task = (
        System(*(cell[name] for name in System._fields)),
        hf_slu.load_task(cell["task"], cell["seed"], source),
    )
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        parse = hf_slu.train(
            task.train,
            folder,
            unlabeled=(task.unlabeled or None) if system.logs else None,
            validation=task.validation or None,
            recipe=system.recipe,
            augment=(system.augment, GENERATED_ROWS) if system.augment else None,
            seed=cell["seed"],
            settings=system.settings,
        )
    seconds, scores = time.process_time() - started, hf_slu.score(parse(task.test), task.test)
    return {name: round(scores[name], 2) for name in MAIN_SCORES} | {"cpu_seconds": round(seconds)}


def stored(cell: Cell, results: list[Any]) -> dict[str, float] | None:
    return next((one["scores"] for one in results if one["cell"] == cell), None)


def render(table: Table, results: list[Any]) -> Iterator[str]:
    yield f"## {table.title}\n"
    if len(table.scores) > 1:
        yield f"Each cell has {' / '.join(table.scores)}.\n"
    yield "| System | " + " | ".join(f"{column} | paper" for column in table.columns) + " |"
    yield "|---" * (1 + 2 * len(table.columns)) + "|"
    for row in table.rows:
        shown = [row.name]
        for (column, task), paper in zip(table.columns.items(), row.paper, strict=True):
            runs = [scores for cell in cells_of(row, column, task) if (scores := stored(cell, results))]
            shown.append(" / ".join(_summary([one[name] for one in runs]) for name in table.scores) if runs else "")
            shown.append(" / ".join(map(str, paper)) if isinstance(paper, tuple) else str(paper or ""))
        yield "| " + " | ".join(shown) + " |"
    yield ""


def _summary(values: list[float]) -> str:
    return f"{statistics.mean(values):.1f}" + (f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}; by default all")
    parser.add_argument("--claims", action="store_true", help="run only the cells that carry a claim")
    parser.add_argument("--part", default="1/1", help="K/N runs every Nth cell, from the Kth")
    parser.add_argument("--render", action="store_true", help="run nothing")
    parser.add_argument("--source", type=Path, help="a folder with the corpora, in place of a download")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("papers.jsonl"))
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"there is no table {', '.join(unknown)}")
    tables = [TABLES[name] for name in options.tables or TABLES]
    part, parts = map(int, options.part.split("/"))
    for cell in [] if options.render else pending(tables, options.claims)[part - 1 :: parts]:
        if stored(cell, read(options.results)) is None:
            record({"cell": cell, "scores": run(cell, options.source)}, options.results)
    print(*(line for table in tables for line in render(table, read(options.results))), sep="\n")


if __name__ == "__main__":
    main()
