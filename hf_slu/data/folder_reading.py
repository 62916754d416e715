"""Read all the labeled data of a folder, and keep its splits apart."""

from typing import NamedTuple

from hf_slu.core.messages import counted
from hf_slu.text.fingerprints import identity

from . import folders
from .corpus import SPLIT_NAMES, TRAIN, UNUSED_LABELS, Corpus, Example, ReadOptions, Template
from .data_file import DataFile
from .files import Source
from .formats import PLAIN_DOCUMENTS, TABBED_TEXT, DocumentReader, TableReader, find_labeled_reader
from .readers.delimited import lacks_header
from .readers.plain_documents import names_its_parts
from .split_names import splits_by_name
from .tables import names

Name = tuple[str, ...]  # a file's path below the folder, without its suffix

_REPLY_FILES = ("responses answers replies",)  # they have the shape of utterances by intent
_SHEETS = (".csv", ".tsv", ".xlsx")


class _Part(NamedTuple):
    """What one file gave."""

    name: Name
    is_sheet: bool
    examples: list[Example]
    templates: list[Template]


def read_folder(folder: Source, corpus: Corpus) -> None:
    parts: list[_Part] = []
    doubtful = []
    for file, name in folders.walk(folder):
        reader = None if folders.is_stray_json(file) else find_labeled_reader(file)
        if reader is None or (isinstance(reader, TableReader) and names.is_among(file.stem, _REPLY_FILES)):
            corpus.note(file.path, "not read, as it holds no labeled utterances in a known format")
        elif _may_be_no_data(reader, file, corpus.options):
            doubtful.append((reader, file, name))
        else:
            parts.append(_read_file(reader, file, name, corpus))
    stands_alone = not (corpus.examples or corpus.templates)
    for reader, file, name in doubtful:
        if stands_alone or file.stem.lower() in SPLIT_NAMES:
            parts.append(_read_file(reader, file, name, corpus))
        elif reader is PLAIN_DOCUMENTS:
            corpus.note(file.path, "not read, as nothing says that it holds labeled utterances. If it does, convert it")
        else:
            corpus.problem(
                UNUSED_LABELS, file.path, "not read, as it has no header. If it holds utterances, convert it"
            )
    _assign_splits([part for part in parts if part.examples or part.templates], corpus)


def _may_be_no_data(reader: DocumentReader | TableReader, file: DataFile, options: ReadOptions) -> bool:
    """Whether the file could as well be a list of cities, or a program's settings."""
    if reader is PLAIN_DOCUMENTS:
        return not names_its_parts(file)
    return reader is TABBED_TEXT or (isinstance(reader, TableReader) and lacks_header(file, options))


def _read_file(reader: DocumentReader | TableReader, file: DataFile, name: Name, corpus: Corpus) -> _Part:
    first_example, first_template = len(corpus.examples), len(corpus.templates)
    reader.read(file, corpus)
    part = _Part(name, file.suffix in _SHEETS, corpus.examples[first_example:], corpus.templates[first_template:])
    if isinstance(reader, DocumentReader) and not (part.templates or any(one.record["slots"] for one in part.examples)):
        for example in part.examples:
            example.record["slots_unlabeled"] = True
    return part


def _assign_splits(parts: list[_Part], corpus: Corpus) -> None:
    """A file that names no split may be the whole that the others were cut from, so its held-out rows are dropped."""
    bare = all(example.record["intent"] is None for example in corpus.examples)
    by_intent = bare and len(parts) > 1 and not corpus.options.intent_column
    splits = splits_by_name([part.name for part in parts])
    named = list(zip(parts, splits, strict=True))
    held_out = {identity(one.record) for part, split in named if split not in (None, TRAIN) for one in part.examples}
    corpus.examples, corpus.templates = [], []
    for (name, is_sheet, examples, templates), split in named:
        if split is None and is_sheet and by_intent:
            _name_intent(examples, name[-1], corpus)
        if split is None and TRAIN in splits and held_out:
            examples = _without(held_out, examples, corpus)
        corpus.examples += [example._replace(split=example.split or split) for example in examples]
        corpus.templates += [template._replace(split=split) for template in templates]


def _without(held_out: set[str], examples: list[Example], corpus: Corpus) -> list[Example]:
    if copies := [one.where for one in examples if identity(one.record) in held_out]:
        corpus.problem("leak", copies[0], f"left out of this file: {counted(len(copies), 'held-out row')}")
    return [one for one in examples if identity(one.record) not in held_out]


def _name_intent(examples: list[Example], intent: str, corpus: Corpus) -> None:
    """Where none of several tables has intents, each holds the intent that it is named for."""
    corpus.note(examples[0].where, f"the file's name is taken as the intent {intent!r}; see --intent-column none")
    for example in examples:
        example.record["intent"] = intent
