"""Load a model, and predict with it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError, TooLongError
from hf_slu.core.record import Record
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.texts import located_texts
from hf_slu.parsing.calibration import DEFAULT_SCOPE_THRESHOLD
from hf_slu.parsing.parser import check_scope_threshold
from hf_slu.text.features import GRAPH_FILE


def load(model: Any, scope_threshold: float = DEFAULT_SCOPE_THRESHOLD) -> Any:
    """Return the pipeline of a folder or Hub id, or the runtime of an export. A loaded one is passed through."""
    if not isinstance(model, str | Path):
        return model
    check_scope_threshold(scope_threshold)
    if Path(model, GRAPH_FILE).exists():
        from .runtime import SLURuntime

        return SLURuntime(model, scope_threshold=scope_threshold)
    from hf_slu.models.loading import load_predictor
    from hf_slu.models.pipeline import SLUPipeline

    loaded, tokenizer = load_predictor(model)
    return SLUPipeline(model=loaded, tokenizer=tokenizer, task="slu", scope_threshold=scope_threshold)


def predict(model: Any, texts: Any, options: ReadOptions | None = None) -> Iterator[Record]:
    """Yield a record for each text, in order and in constant memory. `texts` is whatever `read_texts` takes."""
    return parse_located(model, located_texts(texts, options or ReadOptions()))


def parse_located(model: Any, located: Iterable[tuple[str, str]]) -> Iterator[Record]:
    """Each text comes after its `file:line`, which is named if the text is too long."""
    where = ""

    def tracked() -> Iterator[str]:
        nonlocal where
        for where, text in located:  # noqa: B007
            yield text

    try:
        yield from load(model)(tracked())
    except TooLongError as error:
        raise SLUError(f"{where}: {error}") from None
