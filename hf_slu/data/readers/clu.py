"""Azure Conversational Language Understanding exports."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted
from hf_slu.data.built_in_types import CLU, type_of
from hf_slu.data.corpus import Corpus, expecting
from hf_slu.data.data_file import DataFile
from hf_slu.data.files import Source
from hf_slu.data.notation.utf16 import code_points

_UTTERANCE_KEYS = {"text", "intent", "language", "dataset", "entities"}


def recognizes(file: DataFile) -> bool:
    return {"projectFileVersion", "assets"} <= file.members.keys() or _is_utterance_list(file)


def _is_utterance_list(file: DataFile) -> bool:
    """Its entities tell, or, where it has none, its having only CLU's keys and some that a plain table lacks."""
    if file.lists_entities_with("offset") and file.lists_entities_with("category"):
        return True
    rows = file.json if isinstance(file.json, list) else []
    if not all(isinstance(row, dict) and row.keys() <= _UTTERANCE_KEYS and not row.get("entities") for row in rows):
        return False
    if datasets := [row["dataset"] for row in rows if row.get("dataset")]:
        return all(str(dataset).lower() in ("train", "test") for dataset in datasets)
    return any({"language", "entities"} <= row.keys() for row in rows)


def read(file: DataFile, corpus: Corpus) -> None:
    document, path = file.members, file.path
    assets = document["assets"] if document else {"utterances": file.json}
    if document.get("stringIndexType", "Utf16CodeUnit") != "Utf16CodeUnit":
        raise SLUError(f"{path}: offsets must be of the type Utf16CodeUnit. Export the project with that type.")
    _read_utterances(assets.get("utterances") or (), path, corpus, document.get("metadata", {}).get("language"))
    corpus.set_language(corpus.options.language or document.get("metadata", {}).get("language"))
    for entity in assets.get("entities") or ():
        slot = entity["category"]
        for entry in (entity.get("list") or {}).get("sublists") or ():
            for synonyms in entry.get("synonyms") or ():
                for value in synonyms["values"] if _wanted(synonyms.get("language"), corpus) else ():
                    corpus.lexicon.add_value(slot, value, entry["listKey"])
        for expression in (entity.get("regex") or {}).get("expressions") or ():
            if _wanted(expression.get("language"), corpus):
                corpus.lexicon.add_pattern(slot, expression["regexPattern"], expression.where)
        prebuilts = [CLU + prebuilt["category"] for prebuilt in entity.get("prebuilts") or ()]
        for name in prebuilts:
            corpus.use_list(name, slot)
        if not all(map(type_of, prebuilts)):
            corpus.note(entity.where, f"not carried over: the prebuilt components of {slot!r}")


def _read_utterances(utterances: Iterable[Any], path: Source, corpus: Corpus, language: str | None = None) -> None:
    """These also make up an utterance file. A project's languages share one model, so all are read by default."""
    others: Counter[str] = Counter()
    for utterance in utterances:
        with expecting("a CLU utterance", utterance, path):
            if not _wanted(spoken := utterance.get("language") or language, corpus):
                others[str(spoken)] += 1
                continue
            text, where = utterance["text"], utterance.where
            slots = [
                {
                    "slot": entity["category"],
                    "start": code_points(text, entity["offset"], where),
                    "end": code_points(text, entity["offset"] + entity["length"], where),
                }
                for entity in utterance.get("entities") or ()
            ]
            corpus.add(
                {"text": text, "intent": utterance.get("intent"), "slots": slots}, where, utterance.get("dataset")
            )
    for other, count in others.items():
        corpus.note(path, f"not read: {counted(count, 'utterance')} in {other}")


def _wanted(language: str | None, corpus: Corpus) -> bool:
    chosen = corpus.options.language
    return not (chosen and language) or f"{language}-".lower().startswith(f"{chosen}-".lower())
