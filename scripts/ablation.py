"""Show what each ingredient of the default recipe adds on one task, and how soon.

    python scripts/ablation.py TASK [--runs whole plain discriminator] [--results FILE]

TASK is as for benchmark.py. The recipe runs once whole, and is scored after each stage. Two shorter
runs stop before self-training: one without value swapping and masking, and one with the discriminator.
Seconds run from the first import and leave out the scoring.
"""

import time

STARTED = time.perf_counter()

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
from hf_slu.training.job import Job, Learner

ENCODER_ALONE = {"tagger_slot_weight": 0.0, "tagger_intent_weight": 0.0}
RUNS = ("whole", "plain", "discriminator")
PLAIN = {"value_swap_rate": 0.0, "piece_masking": 0.0}


class _Enough(Exception):
    """Ends a run after the last stage that is scored."""


class Ablation:
    def __init__(self, task: Path, results: Path | None) -> None:
        self.task, self.results = task, results
        self.test = hf_slu.read_records(task / "test.jsonl")
        self.started = STARTED

    def run(self, reports: dict[str, dict[str, dict[str, Any]]], settings: dict[str, Any], skip: str = "") -> None:
        """`reports` maps a stage to the rows that follow it, each with the changes it is scored under."""
        fit = Job.fit

        def fit_and_score(job: Job, learner: Learner, stage: str, *arguments: Any, **options: Any) -> None:
            if stage != skip:
                fit(job, learner, stage, *arguments, **options)
            for row, changes in reports.get(stage, {}).items():
                self.report(row, learner, changes)
            if stage == list(reports)[-1]:
                raise _Enough

        with tempfile.TemporaryDirectory() as folder, patch.object(Job, "fit", fit_and_score):
            logs = self.task / "unlabeled.txt"
            with contextlib.suppress(_Enough):
                hf_slu.train(self.task / "train.jsonl", folder, unlabeled=logs, settings=settings)
        self.started = time.perf_counter()

    def report(self, row: str, learner: Learner, changes: dict[str, Any]) -> None:
        paused = time.perf_counter()
        with _changed(learner.model, changes):
            parses = learner.model.parser(learner.tokenizer.featurizer).stream(one["text"] for one in self.test)
            scores = hf_slu.score(parses, self.test)
        result = {"task": self.task.name, "row": row, "seconds": round(paused - self.started), "peak_mb": peak_mb()}
        result |= {name: round(scores[name], 2) for name in ("slot_f1", "intent_accuracy", "exact_match")}
        print(json.dumps(result), flush=True)
        record(result, self.results)
        self.started += time.perf_counter() - paused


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
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    options = parser.parse_args()
    ablation = Ablation(options.task, options.results)
    bare = ENCODER_ALONE | {"tag_penalties": lambda intents: 0}
    stages = {
        "Encoder": {"+ swapping and masking": bare, "+ slot prior": ENCODER_ALONE, "+ tagger and language model": {}},
        "Round 1: encoder": {"+ self-training": {}},
        "Round 1: closing": {"+ closing on the labeled rows": {}},
        "Round 2: closing": {"+ second round": {}},
    }
    if "whole" in options.runs:
        ablation.run(stages, {})
    if "plain" in options.runs:
        ablation.run({"Encoder": {"encoder and CRF": bare}}, PLAIN, skip="Tagger and language model")
    if "discriminator" in options.runs:
        ablation.run({"Encoder": {"+ tagger, language model and discriminator": {}}}, {"discriminator": "word"})


if __name__ == "__main__":
    main()
