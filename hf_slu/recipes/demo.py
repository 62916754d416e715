"""Train and try a model on the shipped assistant data."""

import shutil
import tempfile
from pathlib import Path

from hf_slu.core.record import Input, Record
from hf_slu.data.loading import read_records
from hf_slu.evaluation.scores import score

from .catalog import DEFAULT_RECIPE
from .output_folder import OutputFolder
from .train import train

DATA = Path(__file__).parents[1] / "data" / "assistant"
NOW = "2027-03-01T09:00:00"  # a fixed time, so that "tomorrow" is the same day in every run
TURNS: list[Input] = [
    {"text": "umm turn off the kitchen ligths and wake me tomorrow at half past six thx", "context": {"now": NOW}},
    {"text": "can we get a table on friday at 8pm", "context": {"now": NOW}},
    {"text": "six", "context": {"now": NOW, "asked": ["party_size"]}},
    {"text": "six", "context": {"now": NOW, "asked": ["time"]}},
    {"text": "how do I reset my password", "context": {"now": NOW}},
]


def demo(output: str | Path | None = None, recipe: str | None = None) -> tuple[dict[str, float], list[Record]]:
    """Return the test scores and the answers to `TURNS`. `output` gets the folders `model` and `data`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(output or scratch)
        OutputFolder(folder).check_free(overwrite=False, resume=False)
        predictor = train(
            DATA / "train.yml",
            folder / "model",
            schema=DATA / "tools.json",
            unlabeled=DATA / "logs.txt",
            recipe=recipe,
            settings={"effort": 0.8} if recipe in (None, DEFAULT_RECIPE) else {"max_steps": 500},
        )
        shutil.copytree(DATA, folder / "data")
    test = read_records(DATA / "test.yml")
    return {"utterances": len(test), **score(predictor(test), test)}, predictor(TURNS)
