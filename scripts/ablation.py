"""Show what each ingredient of the default recipe adds on one task, and how soon.

    python scripts/ablation.py TASK [--settings JSON] [--split test] [--results FILE]

TASK is as for benchmark.py. The model is scored after each stage that trains the encoder. Leave an ingredient
out with --settings, such as {"noise": 0}. Seconds are CPU time of the stages, without the scoring.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from benchmark import record

import hf_slu
from hf_slu.evaluation.scores import PARSE_SCORES
from hf_slu.recipes.accurate import RECIPE
from hf_slu.recipes.runner import Run, run_stages
from hf_slu.recipes.settings import Settings
from hf_slu.recipes.training_data import read_training_data
from hf_slu.training.hardware import use_device

SCORED_STAGES = ("Encoder, on all rows", "Encoder, on the logs", "Closing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", type=Path)
    parser.add_argument("--settings", type=json.loads, default={}, help="the recipe's settings, as JSON")
    parser.add_argument("--split", default="test", help="the file to score on, without .jsonl")
    parser.add_argument("--results", type=Path, help="a JSON Lines file to append each row to")
    options = parser.parse_args()
    task, seconds = options.task, 0.0
    data = read_training_data(task / "train.jsonl", hf_slu.ReadOptions(), unlabeled=task / "unlabeled.txt")
    test = hf_slu.read_records(task / f"{options.split}.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.parse(options.settings, RECIPE.settings, RECIPE.configs)
        run = Run(data, settings, Path(folder), use_device(None))
        for stage in RECIPE.stages(run):
            started = time.process_time()
            run_stages(run, [stage])
            seconds += time.process_time() - started
            if stage.title in SCORED_STAGES:
                scores = hf_slu.score(run.checkpoint.model.parser(run.checkpoint.featurizer)(test), test)
                result = {
                    "task": task.name,
                    "settings": options.settings,
                    "stage": stage.title,
                    "seconds": round(seconds),
                }
                result |= {name: round(scores[name], 2) for name in PARSE_SCORES}
                print(json.dumps(result), flush=True)
                record(result, options.results)


if __name__ == "__main__":
    main()
