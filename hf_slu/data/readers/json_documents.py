"""A JSON file: find the tool that exported it, or else read it as a table."""

from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.data.corpus import SPLIT_NAMES, Corpus, expecting
from hf_slu.data.files import JSONObject, Source, read_json
from hf_slu.data.tables.rows import add_table

from . import clu, luis, rasa_json, snips
from . import research_corpora as benchmarks

_EXPORTS = {"Rasa": rasa_json, "LUIS": luis, "CLU": clu, "Snips": snips, "CLINC": benchmarks}


def read(path: Source, corpus: Corpus) -> bool:
    """Return whether the file holds utterances in a known shape."""
    document = read_json(path)
    if isinstance(document, list):
        _read_rows(document, path, corpus)
        return True
    if not isinstance(document, dict):
        return False
    for tool, reader in _EXPORTS.items():
        if reader.recognizes(document):
            with expecting(f"a whole {tool} export", None, path):
                reader.read(document, path, corpus)
            return True
    tables = {
        key: rows for key, rows in document.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    }
    if isinstance(document.get("text"), str):
        tables = {"": [document]}
    if len(tables) != 1 and not (tables and all(key in SPLIT_NAMES for key in tables)):
        return False
    for key, rows in tables.items():
        first = len(corpus.examples)
        _read_rows(rows, path, corpus)
        corpus.assign_split(first, SPLIT_NAMES.get(key))
    return True


def _read_rows(rows: list[Any], path: Source, corpus: Corpus) -> None:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, JSONObject):
            raise SLUError(f'{path}, item {number}: expected an object such as {{"text": ...}}, found {row!r:.40}.')
    entities = [one for row in rows if isinstance(row.get("entities"), list) for one in row["entities"]]
    if any(isinstance(one, dict) and "startPos" in one for one in entities):
        luis.read_utterances(rows, path, corpus)
    elif any(isinstance(one, dict) and "offset" in one for one in entities):
        clu.read_utterances(rows, path, corpus)
    else:
        add_table(corpus, ((row.where, row) for row in rows), path)
