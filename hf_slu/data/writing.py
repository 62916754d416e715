"""Write a corpus as JSON Lines, Rasa YAML, CoNLL or Label Studio tasks."""

import json
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.files import write_lines
from hf_slu.core.messages import counted
from hf_slu.core.record import Record
from hf_slu.data.notation.rendering import (
    EXACT_KEY,
    NO_INTENT,
    PLACEHOLDER_KEY,
    conll_block,
    one_line,
    rasa_example,
    shown_intent,
)
from hf_slu.data.notation.tags import join_tokens
from hf_slu.text.lexicon import Lexicon

from .corpus import TRAIN, Corpus, ReadOptions
from .label_studio_tasks import task_lines
from .loading import read_corpus
from .notation import markup
from .record_checks import as_record


def convert(data: Any, output: str | Path, options: ReadOptions | None = None, overwrite: bool = False) -> Corpus:
    """Write `data` in the format that `output`'s ending names, and return what was written."""
    output = Path(output)
    check_output(output, overwrite)
    writer = _WRITERS[output.suffix.lower()]
    corpus = read_corpus(data, options)
    if corpus.options.split or not (corpus.examples or corpus.lexicon):
        corpus.examples = corpus.choose(TRAIN)
    if corpus.lexicon and writer is not _rasa_yaml:
        corpus.note(output, "only Rasa YAML holds value lists, synonym lists and regexes; see --lexicon of train")
    _note_losses(corpus, output)
    write_lines(output, writer(corpus))
    return corpus


def _note_losses(corpus: Corpus, output: Path) -> None:
    note_unwritten_schema(corpus, output)
    records = [example.record for example in corpus.examples]
    resolved = sum(any("resolved" in slot for slot in record["slots"]) for record in records)
    if (suffix := output.suffix.lower()) == ".json" and resolved:
        corpus.note(output, f"the resolved values of {counted(resolved, 'row')} are lost; JSON Lines keeps them")
    elif suffix not in (".json", ".jsonl") and (resolved or any("calls" in record for record in records)):
        corpus.note(output, f"calls and resolved values stand only in {EXACT_KEY}, and are lost if the row is edited")


def note_unwritten_schema(corpus: Corpus, output: Path) -> None:
    if corpus.declared:
        corpus.note(output, "the types and tools that the source declares are not written; see --schema of train")


def check_output(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise SLUError(f"{path}: the name must end in one of {', '.join(_WRITERS)}.")
    if path.exists() and not overwrite:
        raise SLUError(f"{path} exists. Choose another name, or replace it with --overwrite.")


def json_line(record: Any) -> str:
    """Also escape the characters that `str.splitlines` takes for line ends."""
    line = _as_json(record)
    return line if line.isascii() else line.translate(_LINE_ENDS)


def _json_lines(corpus: Corpus) -> Iterator[str]:
    several = len(corpus.splits) > 1
    for record, _, split in corpus.examples:
        yield json_line({**record, "split": split or TRAIN} if several else record)


def _conll(corpus: Corpus) -> Iterator[str]:
    several = len(corpus.splits) > 1
    for record, _, split in corpus.examples:
        text, intent, pairs = conll_block(record)
        yield f"# text = {text}"
        yield from [f"# intent = {intent}"] if intent else []
        yield from [f"# split = {one_line(split or TRAIN)}"] if several else []
        shown = join_tokens([token for token, _ in pairs], [tag for _, tag in pairs], "", text) | {"intent": intent}
        yield from [f"# {EXACT_KEY} = {json.dumps(record)}"] if as_record(shown, "") != record else []
        yield from (f"{token}\t{tag}" for token, tag in pairs)
        yield ""


def _rasa_yaml(corpus: Corpus) -> Iterator[str]:
    if len(corpus.splits) > 1:
        raise SLUError(f"A Rasa file holds one split. Choose from {', '.join(corpus.splits)} with --split.")
    yield from ('version: "3.1"', "nlu:")
    by_intent: dict[str | None, list[tuple[str, Record]]] = {}
    for record, _, _ in corpus.examples:
        by_intent.setdefault(shown_intent(record), []).append((rasa_example(record)[1], record))
    for intent, examples in by_intent.items():
        for plain, run in groupby(examples, key=lambda pair: _reads_back(*pair)):
            yield f"- intent: {_quoted(intent or NO_INTENT)}"
            yield from [] if intent else [f"  metadata: {{{PLACEHOLDER_KEY}: true}}"]
            yield "  examples: |" if plain else "  examples:"
            for example, record in run:
                yield f"    - {example}" if plain else f"  - text: {_quoted(example)}"
                yield from [] if plain else [f"    metadata: {{{EXACT_KEY}: {_quoted(json.dumps(record))}}}"]
    yield from _rasa_lexicon(corpus.lexicon)


def _reads_back(example: str, record: Record) -> bool:
    try:
        text, slots = markup.parse(example, "", markup.RASA)
        return as_record({"text": text, "intent": shown_intent(record), "slots": slots}, "") == record
    except SLUError:
        return False


def _rasa_lexicon(lexicon: Lexicon) -> Iterator[str]:
    variants: dict[str, list[str]] = {}
    for synonyms in lexicon.synonyms.values():
        for value, canonical in synonyms.items():
            variants.setdefault(canonical, []).append(value)
    for kind, entries in (("synonym", variants), ("lookup", lexicon.values), ("regex", lexicon.patterns)):
        for name, examples in entries.items():
            yield from (f"- {kind}: {_quoted(name)}", "  examples: |")
            yield from (f"    - {one_line(example)}" for example in dict.fromkeys(examples))


def _quoted(text: str) -> str:
    """Quote as JSON does, which YAML reads too, and escape what YAML forbids."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(
        kept if kept == original else f"\\u{ord(original):04x}"
        for kept, original in zip(one_line(quoted), quoted, strict=True)
    )


_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_WRITERS: dict[str, Callable[[Corpus], Iterator[str]]] = {
    ".jsonl": _json_lines,
    ".yml": _rasa_yaml,
    ".yaml": _rasa_yaml,
    ".conll": _conll,
    ".json": task_lines,
}
