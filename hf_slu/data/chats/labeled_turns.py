"""Add a chat log's turns to a corpus as rows with calls, and its tools as the schema."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted
from hf_slu.data.corpus import UNUSED_LABELS, Corpus
from hf_slu.data.files import MAX_NESTING
from hf_slu.data.schema_files import add_schema
from hf_slu.data.schemas.tools import read_tools
from hf_slu.data.tables.cells import parsed

from .turns import request_of, user_turns


def add_chats(corpus: Corpus, rows: Iterable[tuple[str, Any]], name: str, split: str | None) -> None:
    """A turn without a call gives no row, as the assistant may only have asked for a missing argument."""
    without_call = without_text = without_time = 0
    for row, turn in user_turns(_declaring(rows, corpus)):
        if isinstance(turn, SLUError):
            raise turn
        if not turn.calls:
            without_call += 1
        elif not turn.text:
            without_text += 1
        else:
            without_time += turn.has_unread_time
            labeled = {"text": turn.text, "context": turn.context, "calls": turn.calls}
            try:
                corpus.add(labeled, turn.where, row["split"] if isinstance(row.get("split"), str) else split)
            except SLUError as error:  # the model wrote this, so one bad call does not stop the command
                _left_out(corpus, error, turn.where, "turn")
    if without_call:
        corpus.note(
            name,
            f"left out, as no call answered them: {without_call:,} of the users' turns. To learn from their words, "
            "pass the log as --unlabeled too",
        )
    if without_text:
        corpus.note(name, f"left out, as they have no text: {without_text:,} of the users' turns")
    if without_time:
        corpus.problem(
            UNUSED_LABELS,
            name,
            f"the timestamps of {counted(without_time, 'turn')} are not used. Write them in ISO 8601, "
            "as 2027-03-01T12:00:00",
        )


def _declaring(rows: Iterable[tuple[str, Any]], corpus: Corpus) -> Iterator[tuple[str, Any]]:
    """Pass the rows on, and declare their tools. Where a tool changes, its newest form counts."""
    seen: set[str] = set()
    for where, row in rows:
        request = request_of(row)
        tools = parsed(request.get("tools") or request.get("functions")) or []
        for tool in tools if isinstance(tools, list) else [tools]:
            if (key := repr(tool)) not in seen:
                seen.add(key)
                try:
                    add_schema(corpus, read_tools(_without_nulls(parsed(tool)), where))
                except SLUError as error:
                    _left_out(corpus, error, where, "tool")
        yield where, row


def _left_out(corpus: Corpus, error: SLUError, where: str, what: str) -> None:
    cause = str(error).removeprefix(f"{where}: ").removesuffix(".")
    corpus.problem(UNUSED_LABELS, where, f"a {what} is left out: {cause}")


def _without_nulls(value: Any, depth: int = 0) -> Any:
    """Arrow gives each tool the arguments of all the others, as nulls."""
    if isinstance(value, Mapping) and depth < MAX_NESTING:
        return {key: _without_nulls(one, depth + 1) for key, one in value.items() if one is not None}
    return (
        [_without_nulls(one, depth + 1) for one in value] if isinstance(value, list) and depth < MAX_NESTING else value
    )
