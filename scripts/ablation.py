"""Show what each ingredient of the default recipe adds on one task, and how soon.

    python scripts/ablation.py TASK [--runs whole plain discriminator] [--keep DIR] [--results FILE]

TASK is as for benchmark.py, with up to 400 rows. The recipe is scored after each stage. Two shorter
runs stop before self-training: one without value swapping and masking, and one with the discriminator.
The row for the grammar scores the labels that self-training would give the test rows, were they among
the logs. Seconds are CPU time from the first import, without the scoring.
"""

import time

STARTED = time.process_time()

import argparse
import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmark import peak_mb, record

import hf_slu
from hf_slu.evaluation.scores import MAIN_SCORES
from hf_slu.recipes.runner import Job, Learner
from hf_slu.teaching.pseudo_labels import label

Rows = dict[str, dict[str, Any] | None]  # each with the changes that it is scored under; None is the grammar's

ENCODER_ALONE = {"tagger_slot_weight": 0.0, "tagger_intent_weight": 0.0}
FIRST = "Encoder, on all rows"  # the last stage before self-training
RUNS = ("whole", "plain", "discriminator")
PLAIN = {"value_swap_rate": 0.0, "piece_masking": 0.0}


class _Enough(Exception):
    """Ends a run after the last stage that is scored."""


class Ablation:
    def __init__(self, task: Path, results: Path | None) -> None:
        self.task, self.results = task, results
        self.test = sorted(hf_slu.read_records(task / "test.jsonl"), key=lambda row: row["text"])
        self.started = STARTED

    def run(self, reports: dict[str, Rows], settings: dict[str, Any], skip: str = "", keep: Path | None = None) -> None:
        """`reports` maps a stage to the rows that follow it. A run with one such stage ends there."""
        fit = Job.fit

        def fit_and_score(job: Job, learner: Learner, stage: str, *arguments: Any, **options: Any) -> None:
            if stage != skip:
                fit(job, learner, stage, *arguments, **options)
            for row, changes in reports.get(stage, {}).items():
                self.report(row, job, learner, changes)
            if list(reports) == [stage]:
                raise _Enough

        with tempfile.TemporaryDirectory() as folder, patch.object(Job, "fit", fit_and_score):
            logs = self.task / "unlabeled.txt"
            with contextlib.suppress(_Enough):
                hf_slu.train(self.task / "train.jsonl", keep or folder, unlabeled=logs, settings=settings)
                print(f"The whole run took {time.process_time() - self.started:.0f} s and {peak_mb()} MB.", flush=True)
        self.started = time.process_time()

    def report(self, row: str, job: Job, learner: Learner, changes: dict[str, Any] | None) -> None:
        paused = time.process_time()
        if changes is None:
            readings = job.read(learner, [one["text"] for one in self.test]) + job.read(learner, job.logs[:2000])
            parses = label(learner, readings, job.rows)[: len(self.test)]
        else:
            with _changed(learner.model, changes):
                parses = learner.model.parser(learner.tokenizer.featurizer)(self.test)
        scores = hf_slu.score(parses, self.test)
        result = {"task": self.task.name, "row": row, "seconds": round(paused - self.started)}
        result |= {name: round(scores[name], 2) for name in MAIN_SCORES}
        print(json.dumps(result), flush=True)
        record(result, self.results)
        self.started += time.process_time() - paused


@contextlib.contextmanager
def _changed(model: Any, changes: dict[str, Any]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(patch.object(model if hasattr(model, name) else model.config, name, value))
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", type=Path)
    parser.add_argument("--results", type=Path, help="a JSON Lines file to append each row to")
    parser.add_argument("--keep", type=Path, help="a new folder to keep the whole run's model in")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    options = parser.parse_args()
    ablation = Ablation(options.task, options.results)
    bare = ENCODER_ALONE | {"tag_penalties": lambda intents: 0}
    first: Rows = {"+ swapping and masking": bare, "+ slot prior": ENCODER_ALONE, "+ tagger and language model": {}}
    stages: dict[str, Rows] = {
        FIRST: first | {"(labels under the grammar)": None},
        "Round 1: encoder": {"+ self-training": {}},
        "Round 1: closing": {"+ closing on the labeled rows": {}},
        "Round 2: closing": {"+ second round": {}},
    }
    if "whole" in options.runs:
        ablation.run(stages, {}, keep=options.keep)
    if "plain" in options.runs:
        ablation.run({FIRST: {"encoder and CRF": bare}}, PLAIN, skip="Tagger and language model")
    if "discriminator" in options.runs:
        ablation.run({FIRST: {"+ tagger, language model and discriminator": {}}}, {"discriminator": "word"})


if __name__ == "__main__":
    main()
