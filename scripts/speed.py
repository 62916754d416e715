"""Time each interface beside the released version and the peers, and print the ratios.

    python scripts/speed.py TASK MODELS [--recipes accurate fast] [--interfaces runtime ...] [--lengths short long]

TASK is as for benchmark.py. MODELS is a folder for the models and their exports. Each version of hf-slu trains those
that it lacks there, at a low --effort, as speed hardly depends on training. The released version is read from git.

Times are CPU times on one thread. The rivals take turns on the same texts, so that other load on the machine slows all
alike, and each figure is the median of the turns. The texts are the test rows with their values swapped, and a long
text is four of them joined. JointBERT is timed as ONNX int8, without Viterbi and without building records.
"""

import argparse
import contextlib
import io
import json
import os
import random
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from itertools import count, islice, product
from pathlib import Path
from typing import Any

from benchmark import record

import hf_slu
from hf_slu.data.edits.swapping import ValueSwapper

ROOT, RELEASED = Path(__file__).resolve().parents[1], "28d6efd"
PEERS = {"accurate": "jointbert", "fast": "crfsuite"}
RIVALS = ["released", "peer"]
INTERFACES = ["pipeline", "runtime", "command", "http"]
JOINED = {"short": 1, "long": 4}
# Short texts in a turn: sent one by one, and as a list.
TURN_TEXTS = {"accurate": (30, 200), "fast": (400, 4000)}


class Worker:
    """A speed_worker.py that runs the hf_slu in the folder `code`."""

    def __init__(self, stack: contextlib.ExitStack, code: Path, *arguments: Any) -> None:
        command = [sys.executable, str(ROOT / "scripts" / "speed_worker.py"), *map(str, arguments)]
        variables = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "PYTHONPATH": str(code)}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = stack.enter_context(subprocess.Popen(command, env=variables, cwd=code, **pipes))
        self.seconds_a_text(["hello"], True)

    def seconds_a_text(self, texts: list[str], one_by_one: bool) -> float:
        assert self.process.stdout
        print(json.dumps([texts, one_by_one]), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            sys.exit("A system has stopped. Its error is above.")
        return float(line) / len(texts)


def make_texts(test: list[Any], joined: int) -> Iterator[str]:
    generator, swap = random.Random(0), ValueSwapper(test, 1.0)
    return (" ".join(swap(row, generator)["text"] for row in generator.choices(test, k=joined)) for _ in count())


def race(workers: dict[str, Worker], turns: list[list[str]], one_by_one: bool) -> dict[str, float]:
    """Return our milliseconds a text, and each rival's with how many times as long they are."""
    times = [{name: one.seconds_a_text(texts, one_by_one) for name, one in workers.items()} for texts in turns]
    result = {}
    for name in workers:
        result[f"{name} ms"] = round(1000 * statistics.median(turn[name] for turn in times), 4)
        if name != "current":
            result[f"{name} ratio"] = round(statistics.median(turn[name] / turn["current"] for turn in times), 2)
    return result


def measure(recipe: str, interface: str, released: Path, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    task, models = options.task.resolve(), options.models.resolve()
    test = hf_slu.read_records(task / "test.jsonl")
    with contextlib.ExitStack() as stack:
        workers = {
            name: Worker(stack, code, recipe, interface, task, models / name, options.effort)
            for name, code in (("current", ROOT), ("released", released))
            if name in ("current", *options.rivals)
        }
        if interface == "runtime" and "peer" in options.rivals:
            workers[PEERS[recipe]] = Worker(stack, ROOT, PEERS[recipe], interface, task, models, options.effort)
        for length in options.lengths:
            texts = make_texts(test, JOINED[length])
            for one_by_one, size in zip((True, False), TURN_TEXTS[recipe], strict=True):
                size = 1 if one_by_one and interface == "command" else size // JOINED[length]  # that is its start
                result = race(workers, [list(islice(texts, size)) for _ in range(options.turns)], one_by_one)
                yield {"length": length, "sent": "one by one" if one_by_one else f"{size} at once", **result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", type=Path)
    parser.add_argument("models", type=Path)
    for name, choices in {"recipes": PEERS, "interfaces": INTERFACES, "lengths": JOINED, "rivals": RIVALS}.items():
        parser.add_argument(f"--{name}", nargs="+", choices=list(choices), default=list(choices))
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--effort", type=float, default=0.25)
    parser.add_argument("--results", type=Path, help="a JSON Lines file to append each result to")
    options = parser.parse_args()
    archive = subprocess.run(["git", "archive", RELEASED, "hf_slu"], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    with tempfile.TemporaryDirectory() as released, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(released, filter="data")
        for recipe, interface in product(options.recipes, options.interfaces):
            for result in measure(recipe, interface, Path(released), options):
                result = {"task": options.task.name, "recipe": recipe, "interface": interface} | result
                print(json.dumps(result), flush=True)
                record(result, options.results)


if __name__ == "__main__":
    main()
