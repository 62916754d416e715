"""Time each interface beside the baselines, on one thread.

    python scripts/speed.py TASK MODEL... [--seconds 8] [--results FILE]

TASK is as for benchmark.py, and each MODEL a folder trained on it; it is timed as it is and exported.
The texts are the test rows with their values swapped, and a long text is four of them joined.
Latency is the median over new texts. Throughput is on 100,000 texts, or on as many as a
system does in --seconds if that would take over 45. JointBERT is timed without Viterbi and without
building records, and so without training.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from baselines import crfsuite, jointbert_speed
from benchmark import record
from load_test import Client, serving

import hf_slu
from hf_slu.data.edits.swapping import ValueSwapper

MOST_TEXTS, MOST_SECONDS = 100_000, 45
CRFSUITE_ROWS = 500  # more would only add features, and make it slower


class System(NamedTuple):
    name: str
    interface: str
    parse: Callable[[Sequence[str]], Any]
    parse_one: Callable[[str], Any] | None = None
    megabytes: float | None = None


def make_texts(test: list[Any]) -> dict[str, list[str]]:
    generator, swap = random.Random(0), ValueSwapper(test, 1.0)
    short = [swap(row, generator)["text"] for row in generator.choices(test, k=MOST_TEXTS + 1000)]
    return {"short": short, "long": [" ".join(generator.sample(short, 4)) for _ in short]}


def seconds_of(action: Callable[[Any], Any], argument: Any) -> float:
    started = time.perf_counter()
    action(argument)
    return time.perf_counter() - started


def measure(system: System, texts: list[str], seconds: float) -> dict[str, float]:
    parse_one = system.parse_one or (lambda text: system.parse([text]))
    latencies: list[float] = []
    while len(latencies) < 800 and sum(latencies) < seconds / 2:
        latencies.append(seconds_of(parse_one, texts[len(latencies)]))
    latency = statistics.median(latencies)
    size = 20  # grows until a pilot shows more than the cost of one call
    while (spent := seconds_of(system.parse, texts[800 : 800 + size]) - latency) < 0.4:
        size *= 5
    each = spent / size
    count = MOST_TEXTS if each * MOST_TEXTS < MOST_SECONDS else max(100, int(seconds / each))
    rate = count / seconds_of(system.parse, texts[-count:])
    return {"milliseconds": round(1000 * latency, 3), "per_second": round(rate), "texts": count}


def command(model: Path, scratch: Path) -> Callable[[Sequence[str]], Any]:
    def parse(texts: Sequence[str]) -> None:
        (scratch / "texts.txt").write_text("\n".join(texts), "utf-8")
        arguments = ["predict", model, "--input", scratch / "texts.txt"]
        subprocess.run([sys.executable, "-m", "hf_slu", *arguments], stdout=subprocess.DEVNULL, check=True)

    return parse


def systems(task: Path, models: list[Path], scratch: Path) -> Iterator[System]:
    rows = hf_slu.read_records(task / "train.jsonl")
    for interface, parse, megabytes in jointbert_speed.variants(rows, scratch):
        yield System("jointbert", interface, parse, megabytes=megabytes)
    yield System("crfsuite", "python", crfsuite.fit(rows[:CRFSUITE_ROWS], [], 0))
    for model in models:
        pipeline, exported = hf_slu.load(model), scratch / model.name
        yield System(model.name, "pipeline", pipeline, pipeline)
        result = hf_slu.export(model, exported)
        runtime = hf_slu.load(exported)
        scores = hf_slu.evaluate(runtime, hf_slu.read_records(task / "test.jsonl")[:1000])
        print(f"{model.name}: {result}, slot F1 on 1,000 test rows {scores['slot_f1']:.2f}", file=sys.stderr)
        yield System(model.name, "runtime", runtime, runtime, round(result.size / 1e6, 1))
        yield System(model.name, "command", command(exported, scratch))
        with serving(exported) as (_, port):
            client = Client(port)
            yield System(model.name, "http", client.parse_many, client.parse)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--results", type=Path, help="a JSON Lines file to append each result to")
    options = parser.parse_args()
    texts = make_texts(hf_slu.read_records(options.task / "test.jsonl"))
    with tempfile.TemporaryDirectory() as scratch:
        for system in systems(options.task, options.models, Path(scratch)):
            for length, own in texts.items():
                result = {"task": options.task.name, "system": system.name, "interface": system.interface}
                result |= {"length": length, **measure(system, own, options.seconds), "megabytes": system.megabytes}
                print(json.dumps(result), flush=True)
                record(result, options.results)


if __name__ == "__main__":
    main()
