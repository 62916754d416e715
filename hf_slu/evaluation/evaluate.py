"""See how a saved model does on labeled rows."""

from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.data.corpus import TEST, VALIDATION, ReadOptions
from hf_slu.data.loading import read_corpus
from hf_slu.serving.prediction import answer_lines

from .assessment import Assessment


def assess(model: Any, data: Any, options: ReadOptions | None = None) -> Assessment:
    """Parse the test split, if `data` has several, and keep the answers beside the labels."""
    examples = read_corpus(data, options).choose(TEST, VALIDATION)
    predictions = []
    for record in answer_lines(model, ((where, record["text"]) for record, where, _ in examples)):
        if "error" in record:
            raise SLUError(record["error"])
        predictions.append(record)
    return Assessment(predictions, [example.record for example in examples])


def evaluate(model: Any, data: Any, options: ReadOptions | None = None) -> dict[str, float]:
    """Return the scores of `assess`."""
    return assess(model, data, options).scores
