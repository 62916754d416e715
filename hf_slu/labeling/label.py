"""Label a sample of logs with a language model."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from hf_slu.core.context import as_input
from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted, say
from hf_slu.core.record import Call, Input
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.logs import MAX_LOG_LINES, LogSample
from hf_slu.data.schema_files import read_schema
from hf_slu.text.fingerprints import identity

from .asking import Answer, Asker
from .chat_server import ChatServer
from .label_file import LabelFile
from .log_lines import lines_to_label
from .output import check_output_name, only_writer
from .sampling import varied_first
from .tools import Tools

_MAX_PARALLEL = 64
_NAMED_FAULTS = 5
_FAILED_IN_A_ROW = 4
_UNCLEAR_WITHOUT_A_CALL, _LINES_WITHOUT_A_CALL = 10, 100


@dataclass
class LabelCounts:
    """The rows that a run `added`, of which some are `without_calls`, the lines that it `left_out`, and all `rows`."""

    rows: int
    added: int = 0
    without_calls: int = 0
    left_out: int = 0


def label(
    logs: Any,
    output: str | Path,
    *,
    schema: Any = None,
    llm: str | None = None,
    count: int = 500,
    llm_model: str | None = None,
    api_key: str | None = None,
    parallel: int = 4,
    options: ReadOptions | None = None,
    confirm: Callable[[], bool] = lambda: True,
    progress: bool = True,
) -> LabelCounts:
    """Say on stderr where the texts would go and, if `confirm` agrees, add rows to `output` until it has `count`.

    `llm` is a Hub id, or the URL of an OpenAI-compatible server whose model is `llm_model`. A URL gets `api_key`
    or the environment's `HF_SLU_LLM_KEY`, and never the saved Hugging Face token.
    """
    if not llm:
        raise SLUError("Name a language model with --llm ID_OR_URL. To label lines yourself, use `label_in_page`.")
    if schema is None:
        raise SLUError("A language model needs --schema FILE, with the tools or intents to choose from.")
    for name, number, limit in (("count", count, MAX_LOG_LINES), ("parallel", parallel, _MAX_PARALLEL)):
        if not 0 < number <= limit:
            raise SLUError(f"--{name} must be between 1 and {limit:,}.")
    server, tools = ChatServer(llm, llm_model, api_key), Tools(read_schema(schema))
    if not tools.intents:
        raise SLUError("The schema has no tools or intents, so a language model has nothing to call. Add some.")
    check_output_name(output := Path(output))
    sample = lines_to_label(logs, options)
    if len(sample) < count:
        say(f"The logs have only {counted(len(sample), 'distinct line')}.")
    with only_writer(output):  # before the file is read, or another run's rows would be taken for a torn end
        file = LabelFile(output, sample)
        counts = LabelCounts(len(file.labeled))
        new, skipped = _lines_to_ask(sample, count, file.labeled)
        if not (lines := new + skipped):
            return counts
        say(f"{counted(len(lines), 'line')}, any context and the schema will be sent to {server.destination}.")
        if not confirm():
            return counts
        # The pool's threads are daemons, so Ctrl-C does not wait for a slow server.
        with file.appending() as add, ThreadPool(parallel) as pool, contextlib.closing(server):
            answers = pool.imap_unordered(Asker(server, tools).answer, lines)
            redraw = 0.1 if sys.stderr.isatty() else 20  # a log file keeps every redraw
            with tqdm(answers, "Labeling", len(lines), unit="line", disable=not progress, mininterval=redraw) as bar:
                _write(_trusted(bar, server.name, set(map(identity, new)), file.has_calls), add, counts)
    return counts


def _write(answers: Iterable[Answer], add: Callable[[Input, list[Call]], None], counts: LabelCounts) -> None:
    for answer in answers:
        if answer.kind in ("invalid", "failed"):
            counts.left_out += 1
            if counts.left_out <= _NAMED_FAULTS:
                tqdm.write(f"Left out {answer.line['text']!r:.60}: {answer.fault}.", file=sys.stderr)
        else:
            add(answer.line, answer.calls)
            counts.rows += 1
            counts.added += 1
            counts.without_calls += not answer.calls


def _lines_to_ask(sample: LogSample, count: int, labeled: set[str]) -> tuple[list[Input], list[Input]]:
    """Return the new lines, and those that an earlier run went past. Each has the `now` that the model is told."""
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    new: list[Input] = []
    skipped: list[Input] = []
    for line in map(as_input, islice(varied_first(sample), count)):
        if identity(line) in labeled:
            skipped += new
            new = []
        else:
            new.append({"text": line["text"], "context": {"now": now, **line.get("context", {})}})
    room = max(0, count - len(labeled))
    return new[:room], skipped[: max(0, room - len(new))]


def _trusted(answers: Iterable[Answer], server: str, new: set[str], had_calls: bool) -> Iterator[Answer]:
    """Hold answers back until one has a valid call: a server that ignores tools would label every line as empty.

    Only `new` lines count against the server, so that a few bad lines cannot stop every later run.
    """
    held: list[Answer] = []
    unclear: list[Answer] = []
    can_call, failed_in_a_row = False, 0
    for answer in answers:
        is_new = identity(answer.line) in new
        failed_in_a_row = failed_in_a_row + is_new if answer.kind == "failed" else 0
        if failed_in_a_row >= _FAILED_IN_A_ROW and can_call:
            raise SLUError(f"{server} failed on {failed_in_a_row} lines in a row. On the last, {answer.fault}.")
        held.append(answer)
        can_call |= answer.kind == "calls"
        if can_call:
            yield from held
            held = []
            continue
        if answer.kind == "prose" or (answer.fault and is_new):
            unclear.append(answer)
        if (
            failed_in_a_row >= _FAILED_IN_A_ROW
            or len(unclear) >= _UNCLEAR_WITHOUT_A_CALL
            or len(held) >= _LINES_WITHOUT_A_CALL
        ):
            raise _cannot_call(server, held, unclear)
    if unclear and not (can_call or had_calls):
        raise _cannot_call(server, held, unclear)
    yield from held


def _cannot_call(server: str, answers: list[Answer], unclear: list[Answer]) -> SLUError:
    example = f" For {unclear[-1].line['text']!r:.60}: {unclear[-1].fault}." if unclear else ""
    return SLUError(
        f"{server} made no valid tool call for any of {len(answers)} lines, so they are not written.{example} "
        "Check that the server and its model can call tools, that --llm-model is right if the server needs it, "
        "and that the schema fits the logs."
    )
