"""Open the labeling page."""

import contextlib
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hf_slu.core.context import as_input
from hf_slu.core.declarations import Declarations
from hf_slu.core.errors import SLUError
from hf_slu.core.folders import is_export
from hf_slu.core.messages import counted, say
from hf_slu.core.record import Input
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.record_checks import check_text
from hf_slu.data.schema_files import read_schema
from hf_slu.labeling.log_lines import lines_to_label, name_of
from hf_slu.labeling.output import only_writer
from hf_slu.serving.prediction import load
from hf_slu.text.fingerprints import Fingerprints

from .answer_file import AnswerFile
from .desk import Desk
from .guesses import folder_of, guess
from .learner import Learner
from .server import PageServer


def label_in_page(
    logs: Any,
    output: str | Path,
    *,
    model: Any = None,
    schema: Any = None,
    port: int | None = None,
    learn: bool = True,
    browse: bool = False,
    options: ReadOptions | None = None,
    device: str | None = None,
) -> None:
    """Serve a page in which to label `logs`, until interrupted. Each answer goes into `output` at once.

    Args:
        output: A .jsonl file. If it has labeled records already, the page goes on from those.
        model: It makes the first guesses, and a copy of it learns. Its folder is never changed.
        schema: The intents and slots to offer: anything that `read_schema` takes.
        port: By default 8001 or, if that is in use, any free one.
        learn: Train in the background, for better guesses.
        browse: Open the page in the default browser.
    """
    with (
        PageServer(port) as server,
        open_desk(logs, Path(output), model, schema, learn, options, device) as server.desk,
    ):
        say(f"Label at {server.url} and stop with Ctrl-C. Each answer is saved at once.")
        if browse and _has_desktop():
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
        say(f"\n{output} has {counted(server.desk.status()['labeled'], 'row')}.")


@contextlib.contextmanager
def open_desk(
    logs: Any,
    output: Path,
    model: Any = None,
    schema: Any = None,
    learn: bool = True,
    options: ReadOptions | None = None,
    device: str | None = None,
) -> Iterator[Desk]:
    if isinstance(logs, str | Path) and Path(logs).exists() and output.exists() and output.samefile(logs):
        raise SLUError(f"{output} holds the logs. Choose another --output.")
    file, declared = AnswerFile(output), Declarations() if schema is None else read_schema(schema)
    folder = folder_of(model)
    lines, guesses = _read_lines(logs, options, Fingerprints(folder)), None
    if model is not None:
        labeled = Fingerprints(folder).add(row.record for row in file.rows.values())
        guesses = guess(load(model, device=device), [line for line in lines if not labeled.has_row(line)], labeled)
    if learn and model is not None and (folder is None or is_export(folder)):
        say("Only a saved model that is no export can learn, so the guesses stay as they are.")
        learn = False
    learner = Learner({"start_from": folder, "schema": declared.to_json() if declared else None, "device": device})
    with only_writer(output), contextlib.closing(learner):
        desk = Desk(lines, file, declared, guesses, learner if learn else None)
        desk.learn(at_once=model is None and bool(declared.intents))
        yield desk


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform in ("darwin", "win32") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _read_lines(logs: Any, options: ReadOptions | None, trained_on: Fingerprints) -> list[Input]:
    name = name_of(logs)
    lines = [line for line in map(as_input, lines_to_label(logs, options)) if not trained_on.has_row(line)]
    if not lines:
        raise SLUError(f"{name}: found no line to label that the model was not trained on.")
    for line in lines:
        try:
            check_text(line["text"])
        except SLUError as error:
            raise SLUError(f"{name}: in {line['text']!r:.60}, {error}") from None
    return lines
