"""Load a model, predict with it and score it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hf_slu.data.corpus import TEST, VALIDATION, ReadOptions
from hf_slu.data.loading import read_corpus
from hf_slu.data.record import innermost
from hf_slu.data.texts import located_texts
from hf_slu.evaluation.scores import score
from hf_slu.models.errors import SLUError, TooLongError
from hf_slu.models.schema import Record


def load(model: Any) -> Any:
    """Return the `slu` pipeline of a folder or a Hub id. A loaded one is passed through."""
    if not isinstance(model, str | Path):
        return model
    from hf_slu.models.checkpoints import load_checkpoint
    from hf_slu.models.pipeline import SLUPipeline

    loaded, tokenizer = load_checkpoint(model)
    return SLUPipeline(model=loaded, tokenizer=tokenizer, task="slu")


def predict(model: Any, texts: Any, options: ReadOptions | None = None) -> Iterator[Record]:
    """Yield a record for each text, in order and in constant memory. `texts` is whatever `read_texts` takes."""
    where = ""

    def tracked() -> Iterator[str]:
        nonlocal where
        for where, text in located_texts(texts, options or ReadOptions()):  # noqa: B007
            yield text

    try:
        yield from load(model)(tracked())
    except TooLongError as error:
        raise SLUError(f"{where}: {error}") from None


def evaluate(model: Any, data: Any, options: ReadOptions | None = None) -> dict[str, float]:
    """Score on the test split, if `data` has several. Of nested spans the innermost count, as in training."""
    rows = [example.record for example in read_corpus(data, options).choose(TEST, VALIDATION)]
    references: list[Record] = [{**row, "slots": innermost(row)} for row in rows]
    return {"utterances": len(rows), **score(predict(model, rows), references)}
