"""Train and try a model on the shipped assistant data."""

import shutil
import tempfile
from pathlib import Path

from hf_slu.core.record import Record
from hf_slu.data.loading import read_records
from hf_slu.evaluation.scores import score

from .catalog import DEFAULT_RECIPE
from .output_folder import OutputFolder
from .train import train

DATA = Path(__file__).parents[1] / "data" / "assistant"
_SHOWN_EVERY = 10  # the test file has this many rows for each intent


def demo(output: str | Path | None = None, recipe: str | None = None) -> tuple[dict[str, float], list[Record]]:
    """Return the test scores and a parse for each intent. `output` gets the folders `model` and `data`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(output or scratch)
        OutputFolder(folder).check_free(overwrite=False, resume=False)
        settings = {"effort": 0.25} if recipe in (None, DEFAULT_RECIPE) else {"max_steps": 500}
        predictor = train(
            DATA / "train.yml", folder / "model", unlabeled=DATA / "logs.txt", recipe=recipe, settings=settings
        )
        shutil.copytree(DATA, folder / "data")
    test = read_records(DATA / "test.yml")
    parses = predictor(test)
    return {"utterances": len(test), **score(parses, test)}, parses[::_SHOWN_EVERY]
