"""Measure what generated rows are worth on small tasks.

    python scripts/augmentation.py TASK... --judge MODEL [--recipes atted] [--methods dvae deeplstm swap]

A TASK is as for benchmark.py, usually one for each split seed. Each recipe trains for the same number of
steps with and without the rows. MODEL is a tagger trained on the whole corpus, which checks their labels.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmark import record

import hf_slu
from hf_slu import Record
from hf_slu.data.record_checks import frame

EFFORT = {"max_steps": 700, "per_device_train_batch_size": 16, "calibrate": False}


def describe(rows: Sequence[Record], real: Sequence[Record], judge: Any) -> dict[str, float]:
    """All rows are new as texts. This says how new their frames are, how varied they are, and how well labeled."""
    frames, known = [frame(row) for row in rows], {frame(row) for row in real}
    bigrams = [pair for row in rows for pair in pairwise(row["text"].split())]
    described = {
        "rows": len(rows),
        "new_frames": 100 * sum(one not in known for one in frames) / len(rows),
        "distinct_frames": len(set(frames)),
        "distinct_bigrams": len(set(bigrams)),
    }
    agreement = hf_slu.score(judge(rows), rows) if judge else {}
    return described | {f"judge_{name}": agreement[name] for name in agreement.keys() & {"slot_f1", "exact_match"}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--judge", type=hf_slu.load)
    parser.add_argument("--recipes", nargs="+", default=["atted"])
    parser.add_argument("--methods", nargs="+", default=["none", "dvae", "deeplstm", "swap"])
    parser.add_argument("--settings", type=json.loads, default={}, help="the generators' settings, as JSON")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--split", default="test", help="the file to score on, without .jsonl")
    parser.add_argument("--results", type=Path, help="a JSON Lines file to append each result to")
    options = parser.parse_args()
    for task in options.tasks:
        real = hf_slu.read_records(task / "train.jsonl")
        for method in options.methods:
            started, rows, about = time.perf_counter(), [], {}
            if method != "none":
                rows = hf_slu.augment(real, options.count, method=method, settings=options.settings, progress=False)
                about = {"seconds": time.perf_counter() - started} | describe(rows, real, options.judge)
            for recipe in options.recipes:
                with tempfile.TemporaryDirectory() as folder:
                    parse = hf_slu.train(real + rows, folder, recipe=recipe, settings=EFFORT, progress=False)
                scores = hf_slu.evaluate(parse, task / f"{options.split}.jsonl")
                figures = {name: scores[name] for name in ("slot_f1", "intent_accuracy", "exact_match")} | about
                result = {"task": task.name, "recipe": recipe, "method": method, "settings": options.settings}
                result |= {name: round(value, 2) for name, value in figures.items()}
                print(json.dumps(result), flush=True)
                record(result, options.results)


if __name__ == "__main__":
    main()
