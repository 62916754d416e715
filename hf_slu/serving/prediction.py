"""Load a model, and predict with it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hf_slu.core.context import Turn, checked_context, with_context
from hf_slu.core.errors import SLUError
from hf_slu.core.folders import is_export
from hf_slu.core.record import Record, empty_prediction
from hf_slu.core.spoken import SpeechSetupError, as_written
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.texts import scan_texts
from hf_slu.parsing.calibration import DEFAULT_SCOPE_THRESHOLD
from hf_slu.parsing.parser import WINDOW, check_scope_threshold
from hf_slu.speech.domain import DEFAULT_HINTS, Domain

Line = tuple[str, Any]  # after its place, a text, a mapping with speech, or the reason why there is neither


def load(
    model: Any,
    scope_threshold: float = DEFAULT_SCOPE_THRESHOLD,
    device: str | None = None,
    asr: str | Path | None = None,
) -> Any:
    """Return the pipeline of a folder or Hub id, or the runtime of an export. A loaded one is passed through.

    `asr` is the Hub id or the folder of a Whisper model. It is loaded when the first recording comes.
    """
    if not isinstance(model, str | Path):
        return model
    check_scope_threshold(scope_threshold)
    if is_export(model):
        from .runtime import SLURuntime

        if device not in (None, "cpu"):
            raise SLUError(f"{model} is an export, which runs on the CPU. Leave out the device, or give the model.")
        return SLURuntime(model, scope_threshold=scope_threshold, asr=asr)
    from hf_slu.models.devices import choose_device
    from hf_slu.models.loading import load_predictor
    from hf_slu.models.pipeline import SLUPipeline

    place, (loaded, tokenizer) = choose_device(device), load_predictor(model)
    return SLUPipeline(
        model=loaded, tokenizer=tokenizer, task="slu", device=place, scope_threshold=scope_threshold, asr=asr
    )


def predict(model: Any, texts: Any, options: ReadOptions | None = None, *, context: Any = None) -> Iterator[Record]:
    """Yield a record for each text, in order and in constant memory. `texts` is whatever `read_texts` takes.

    A line that cannot be read or answered gets a record with an `error`. `context` is that of each text
    which has none of its own. A row may have `audio` or `nbest` in place of a text.
    """
    lines: Iterable[Line] = scan_texts(texts, options or ReadOptions(), every_row=True)
    if context is not None:
        shared = checked_context(context)
        lines = ((where, _in_context(given, shared)) for where, given in lines)
    return answer_lines(model, lines)


def hints(model: Any, count: int = DEFAULT_HINTS) -> list[str]:
    """Return up to `count` phrases to give a speech recognizer as hints, the most useful first."""
    if count < 1:
        raise SLUError(f"The count of hints must be at least 1, not {count}.")
    return Domain(load(model).parser.featurizer).hints(count)


def _in_context(given: Any, context: Any) -> Any:
    if isinstance(given, dict):
        return {"context": context} | given
    return given if isinstance(given, Turn) else with_context(given, context)


def answer_lines(model: Any, lines: Iterable[Line]) -> Iterator[Record]:
    parse = load(model)
    window: list[Line] = []
    try:
        for line in lines:
            if isinstance(line[1], dict):  # speech is slow, so each is answered at once, and never twice
                waiting, window = window, []
                yield from _answers(parse, waiting) + _answers(parse, [line])
                continue
            window.append(line)
            if len(window) == WINDOW:
                yield from _answers(parse, window)
                window = []
    except SLUError:  # the rest of the source cannot be read
        yield from _answers(parse, window)
        raise
    yield from _answers(parse, window)


def _answers(parse: Any, lines: Sequence[Line]) -> list[Record]:
    """Halve the lines until a bad one is alone. It fails before the model runs, so that costs little."""
    try:
        for _, text in lines:
            if isinstance(text, SLUError):
                raise text
        return parse([as_written(text) for _, text in lines])
    except SpeechSetupError:
        raise
    except SLUError as error:
        if len(lines) > 1:
            return _answers(parse, lines[: len(lines) // 2]) + _answers(parse, lines[len(lines) // 2 :])
        where, text = lines[0]
        empty = parse.parser.without_words if hasattr(parse, "parser") else empty_prediction
        if isinstance(text, SLUError):
            return [{**empty(""), "error": str(text)}]
        return [{**empty("" if isinstance(text, dict) else str(text)), "error": f"{where}: {error}"}]
