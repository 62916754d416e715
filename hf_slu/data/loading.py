"""Read data in any format, which is told from its name and content."""

import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.tables.rows import Rows, add_table

from . import folders
from .corpus import SPLIT_NAMES, TRAIN, Corpus, Example, ReadOptions, split_name
from .files import Source, open_zip, read_lines
from .readers import arrow, conll, dialogflow, json_documents, json_lines, rasa_yaml, sheets
from .readers import research_corpora as benchmarks

_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_LINE_FILES = ("", ".txt", ".text", ".log", ".data", ".train", ".dev", ".valid", ".test")
_CONLL_FILES = (".conll", ".conllu", ".bio", ".iob", ".iob2", ".bmes")
_TABLE_FILES = (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
_DOCUMENT_FILES = (".json", ".yml", ".yaml", ".xlsx", ".zip")
_KNOWN_FILES = _TABLE_FILES + _DOCUMENT_FILES


def read_records(data: Any, options: ReadOptions | None = None) -> list[Record]:
    """Return the records of `data`: its training split if it has several, unless the options name another."""
    return [example.record for example in read_corpus(data, options).choose(TRAIN)]


def read_corpus(data: Any, options: ReadOptions | None = None) -> Corpus:
    """Read a file, a folder, a Hub data set's id, a `datasets` object or a list of records."""
    if isinstance(data, Corpus):
        return data
    corpus = Corpus(str(data) if isinstance(data, str | Path) else "data", options or ReadOptions())
    if is_hub_id(data):
        data = arrow.load_from_hub(data, corpus.options)
    if isinstance(data, str | Path):
        _read_path(existing(data), corpus)
    elif isinstance(data, Mapping):
        for split, rows in data.items():
            first = len(corpus.examples)
            add_table(corpus, arrow.dataset_rows(rows, f"{corpus.name}, {split}"), corpus.name)
            corpus.assign_split(first, split_name(str(split)))
    else:
        add_table(corpus, arrow.dataset_rows(data, corpus.name), corpus.name)
    corpus.notes = list(dict.fromkeys(corpus.notes))
    return corpus


def is_hub_id(data: Any) -> bool:
    """A name that looks like a mistyped path is not sent to the Hub."""
    if not isinstance(data, str) or not _HUB_ID.fullmatch(data) or Path(data.partition("/")[0]).exists():
        return False
    return "/" in data and Path(data).suffix.lower() not in (*_KNOWN_FILES, *_CONLL_FILES, *_LINE_FILES[1:])


def existing(path: str | Path) -> Path:
    if not Path(path).exists():
        raise SLUError(f"{path}: there is no such file or folder. A Hub data set is named as owner/name.")
    return Path(path)


def streamed_table(path: Source, options: ReadOptions) -> Rows | None:
    """Return the rows of a table that can be read a row at a time, or None for any other file."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return arrow.parquet_rows(path)
    if suffix in (".jsonl", ".ndjson"):
        return json_lines.rows(read_lines(path))
    if suffix == ".csv" or (suffix == ".tsv" and not conll.recognizes(_head(path))):
        return sheets.delimited_rows(path, options)
    if suffix in _LINE_FILES or (suffix == ".json" and _has_short_lines(path)):
        head = [line for _, line in _head(path) if line.strip()]
        if len(head) > (suffix == ".json") and json_lines.opens_with_object(head[0]):
            return json_lines.rows(read_lines(path))
    return None


def is_document(path: Path) -> bool:
    """Whether this is, by its name, data that must be parsed whole."""
    return path.is_dir() or path.suffix.lower() in (*_DOCUMENT_FILES, *_CONLL_FILES)


def is_streamed(path: Path) -> bool:
    """Whether this is, by its name, a file of lines or rows. A rotated log such as `app.log.1` is one."""
    suffixes = {suffix.lower() for suffix in path.suffixes} or {""}
    return path.stem.upper() not in ("README", "LICENSE") and not suffixes.isdisjoint(_LINE_FILES + _TABLE_FILES)


def is_plain_text(path: Source) -> bool:
    """Whether this is lines of text and nothing more. Ask `streamed_table` first."""
    if path.is_dir() or path.suffix.lower() in (*_KNOWN_FILES, *_CONLL_FILES):
        return False
    head = _head(path)
    return not conll.recognizes(head) and not _is_inline(head)


def _read_path(path: Path, corpus: Corpus) -> None:
    try:
        if path.is_dir():
            _read_folder(path, corpus)
        elif path.suffix.lower() == ".zip":
            with open_zip(path) as archive:
                _read_folder(zipfile.Path(archive), corpus)
        elif path.name in ("agent.json", "seq.in", "seq.out"):
            _read_folder(path.parent, corpus)
        elif not _read_one(path, corpus):
            raise SLUError(
                f"{path}: found no labeled utterances in a known format. The simplest is JSON Lines (.jsonl) or a "
                "table (.csv) with the columns text and intent; docs/formats.md has the others."
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise SLUError(f"{path}: this is damaged, or not the kind of file that its name says ({error}).") from None


def _read_folder(folder: Source, corpus: Corpus) -> None:
    parts: dict[tuple[str, ...], list[Example]] = {}
    tables = set()
    for path, name in folders.walk(folder):
        tables |= {name} if path.suffix.lower() in (".csv", ".tsv", ".xlsx") else set()
        first = len(corpus.examples)
        if not _read_one(path, corpus):
            corpus.note(path, "not read, as it holds no labeled utterances in a known format")
        if found := corpus.examples[first:]:
            parts.setdefault(name, []).extend(found)
    bare = all(example.record["intent"] is None for example in corpus.examples)
    by_intent = bare and len(parts) > 1 and not corpus.options.intent_column
    corpus.examples = []
    for (name, examples), split in zip(parts.items(), folders.splits_by_name(list(parts)), strict=True):
        if name in tables and by_intent and split is None:
            _name_intent(examples, name[-1], corpus)
        corpus.examples += [example._replace(split=example.split or split) for example in examples]


def _name_intent(examples: list[Example], intent: str, corpus: Corpus) -> None:
    """Where none of several tables has intents, each holds the intent that it is named for."""
    corpus.note(examples[0].where, f"the file's name is taken as the intent {intent!r}; see --intent-column none")
    for example in examples:
        example.record["intent"] = intent


def _read_one(path: Source, corpus: Corpus) -> bool:
    """Return whether `path` is in a known format."""
    suffix = path.suffix.lower()
    if path.is_dir():
        (dialogflow.read if dialogflow.recognizes(path) else benchmarks.read_parallel)(path, corpus)
    elif (rows := streamed_table(path, corpus.options)) is not None:
        add_table(corpus, rows, path, typed_by_hand=suffix in (".csv", ".tsv"))
    elif suffix == ".xlsx":
        _read_workbook(path, corpus)
    elif suffix == ".json":
        return json_documents.read(path, corpus)
    elif suffix in (".yml", ".yaml"):
        rasa_yaml.read(path, corpus)
    elif suffix in (*_CONLL_FILES, ".tsv"):
        conll.read(path, corpus)
    elif suffix not in _LINE_FILES or is_plain_text(path):
        return False
    else:
        (benchmarks.read_inline if _is_inline(_head(path)) else conll.read)(path, corpus)
    return True


def _read_workbook(path: Source, corpus: Corpus) -> None:
    for title, rows in sheets.workbook_sheets(path, corpus.options):
        if rows is None:
            corpus.note(f"{path}[{title}]", "not read, as the sheet has no usual column names")
        else:
            first = len(corpus.examples)
            add_table(corpus, rows, f"{path}[{title}]", typed_by_hand=True)
            corpus.assign_split(first, SPLIT_NAMES.get(title.strip().lower()))


def _head(path: Source) -> list[tuple[str, str]]:
    return list(islice(read_lines(path), 60))


def _has_short_lines(path: Source) -> bool:
    """A minified export is one long line, which the limit on lines is not meant for."""
    with path.open("rb") as file:
        return b"\n" in file.read(2**16).strip()


def _is_inline(head: Sequence[tuple[str, str]]) -> bool:
    return any(benchmarks.INLINE_MARK in line and (":O " in line or ":B-" in line) for _, line in head[:3])
