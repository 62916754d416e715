"""One system of speed.py, in a process of its own, so that two versions of hf-slu can take turns.

    python scripts/speed_worker.py SYSTEM INTERFACE TASK MODELS EFFORT

It answers each line of JSON, a list of texts and whether to send them one by one, with the CPU seconds that they took.
Only names that the released version has too are used.
"""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from load_test import Client, serving

import hf_slu

Parse = Callable[[Any], Any]  # of a text or a list of them

CRFSUITE_ROWS = 500  # more would only add features, and make it slower


def trained(recipe: str, task: Path, models: Path, effort: float) -> Path:
    if not (models / recipe / "config.json").exists():
        options: dict[str, Any] = {"teacher": trained("accurate", task, models, effort)} if recipe == "fast" else {}
        options |= {"recipe": recipe, "settings": {"effort": effort}, "overwrite": True}
        hf_slu.train(task / "train.jsonl", models / recipe, unlabeled=task / "unlabeled.txt", **options)
    return models / recipe


def exported(model: Path) -> Path:
    if not (folder := model.with_name(f"{model.name}-export")).exists():
        print(folder, hf_slu.export(model, folder), file=sys.stderr)
    return folder


def open_peer(name: str, task: Path, scratch: Path) -> Parse:
    from baselines import crfsuite, jointbert_speed

    rows = hf_slu.read_records(task / "train.jsonl")
    parse = crfsuite.fit(rows[:CRFSUITE_ROWS], [], 0) if name == "crfsuite" else jointbert_speed.as_int8(rows, scratch)
    return lambda texts: parse([texts] if isinstance(texts, str) else texts)


def run_command(model: Path, file: Path, texts: Any) -> None:
    file.write_text(texts if isinstance(texts, str) else "\n".join(texts), "utf-8")
    command = [sys.executable, "-m", "hf_slu", "predict", str(model), "--input", str(file)]
    # An installed package has its bytecode, and a fresh copy of the source has none until the first run.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(file.with_name("bytecode"))}
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, cwd=file.parent, env=variables)


def own_seconds() -> float:
    """With those of the commands that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def server_seconds(server: psutil.Process) -> float:
    return sum(server.cpu_times()[:2])


def answer(parse: Parse, clock: Callable[[], float] = own_seconds) -> None:
    for texts, one_by_one in map(json.loads, sys.stdin):
        started = clock()
        for given in texts if one_by_one else [texts]:
            parse(given)
        print(clock() - started, flush=True)


def main(system: str, interface: str, task: Path, models: Path, effort: float, scratch: Path) -> None:
    if system in ("crfsuite", "jointbert"):
        return answer(open_peer(system, task, scratch))
    with contextlib.redirect_stdout(sys.stderr):
        model = trained(system, task, models, effort)
        model = model if interface == "pipeline" else exported(model)
    if interface == "command":
        return answer(partial(run_command, model, scratch / "texts.txt"))
    if interface != "http":
        return answer(hf_slu.load(model))
    with serving(model) as (server, port):

        def send(texts: Any) -> Any:
            return client.parse(texts) if isinstance(texts, str) else client.parse_many(texts)

        client = Client(port)
        return answer(send, partial(server_seconds, server))


if __name__ == "__main__":
    system, interface, task, models, effort = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        main(system, interface, Path(task), Path(models), float(effort), Path(scratch))
