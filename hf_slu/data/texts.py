"""Read texts without their labels, a line at a time where the format allows."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.data.tables.columns import ColumnFinder
from hf_slu.data.tables.rows import Rows, text_and_slots

from . import folders
from .corpus import TRAIN, ReadOptions, choose_split, split_name
from .files import read_lines, stream_lines
from .loading import existing, is_document, is_hub_id, is_plain_text, is_streamed, read_corpus, streamed_table
from .readers import arrow, json_lines, sheets

_ROWS_TO_TELL_COLUMNS = 200


def read_texts(source: Any, options: ReadOptions | None = None) -> Iterator[str]:
    """Yield the texts of a file of lines, of any data that `read_records` takes, or for "-" of stdin."""
    return (text for _, text in located_texts(source, options or ReadOptions()))


def located_texts(source: Any, options: ReadOptions) -> Iterator[tuple[str, str]]:
    """Yield each text after its `file:line`."""
    if isinstance(source, str) and source == "-":
        yield from _piped(stream_lines(sys.stdin.buffer, "stdin"), options)
    elif isinstance(source, str | Path) and not is_hub_id(source):
        yield from _stored(existing(source), options)
    elif isinstance(source, str):
        yield from _of_splits(arrow.load_from_hub(source, options), source, options)
    elif isinstance(source, Mapping):
        yield from _of_splits(source, "texts", options)
    elif hasattr(source, "features"):
        yield from _text_column(arrow.dataset_rows(source, "texts"), options, "texts")
    else:
        for number, item in enumerate(source, 1):
            text = item.get(options.text_column or "text") if isinstance(item, Mapping) else item
            yield f"text {number}", _checked(text, f"text {number}")


def _stored(path: Path, options: ReadOptions) -> Iterator[tuple[str, str]]:
    if not (path.is_file() or path.is_dir()):  # a pipe can be read only once
        yield from _piped(read_lines(path), options)
    elif path.is_dir():
        yield from _in_folder(path, options)
    elif (rows := streamed_table(path, options)) is not None:
        yield from _text_column(rows, options, path)
    elif path.suffix.lower() == ".xlsx":
        for _, sheet in sheets.workbook_sheets(path, options):
            yield from _text_column(sheet or (), options, path)
    elif is_plain_text(path):
        yield from read_lines(path)
    else:
        yield from _training_texts(path, options)


def _in_folder(folder: Path, options: ReadOptions) -> Iterator[tuple[str, str]]:
    """Stream a folder of logs or tables, file by file. An export or a project has to be read as a whole."""
    entries = [(Path(str(path)), name) for path, name in folders.walk(folder)]
    files = [(path, name) for path, name in entries if is_streamed(path)]
    if not files or any(is_document(path) for path, _ in entries):
        yield from _training_texts(folder, options)
        return
    splits: dict[str, list[Path]] = {}
    for (path, _), split in zip(files, folders.splits_by_name([name for _, name in files]), strict=True):
        splits.setdefault(split or TRAIN, []).append(path)
    for path in choose_split(splits, folder, options, TRAIN):
        yield from _stored(path, replace(options, split=None))


def _of_splits(data: Mapping[Any, Any], name: str, options: ReadOptions) -> Iterator[tuple[str, str]]:
    rows = choose_split({split_name(str(split)): rows for split, rows in data.items()}, name, options, TRAIN)
    return _text_column(arrow.dataset_rows(rows, name), options, name)


def _piped(lines: Iterator[tuple[str, str]], options: ReadOptions) -> Iterable[tuple[str, str]]:
    first = list(islice(lines, 1))
    if first and json_lines.opens_with_object(first[0][1]):
        return _text_column(json_lines.rows(chain(first, lines)), options, first[0][0])
    return chain(first, lines)


def _training_texts(data: Any, options: ReadOptions) -> Iterator[tuple[str, str]]:
    return ((example.where, example.record["text"]) for example in read_corpus(data, options).choose(TRAIN))


def _text_column(rows: Rows, options: ReadOptions, source: object) -> Iterator[tuple[str, str]]:
    remaining = iter(rows)
    if not (head := list(islice(remaining, _ROWS_TO_TELL_COLUMNS))):
        return
    columns = ColumnFinder([row for _, row in head], options, source).unlabeled()
    for where, cells in chain(head, remaining):
        yield where, _checked(text_and_slots(cells, columns, where)["text"], where)


def _checked(text: Any, where: str) -> str:
    if not isinstance(text, str):
        raise SLUError(f"{where}: expected a text, found {text!r:.40}.")
    return text
