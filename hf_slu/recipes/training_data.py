"""Read a user's sources into a job's data, and say what will and will not be learned from them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.checking import span_problems, unused_entries
from hf_slu.data.corpus import TEST, TRAIN, VALIDATION, Corpus, Example, ReadOptions
from hf_slu.data.lexicon_files import read_lexicon
from hf_slu.data.loading import read_corpus
from hf_slu.data.logs import MAX_LOG_CHARACTERS, LogSample, sample_logs
from hf_slu.data.record_checks import innermost
from hf_slu.data.texts import located_texts, read_texts
from hf_slu.parsing.calibration import OUT_OF_SCOPE, is_out_of_scope
from hf_slu.text.lexicon import Lexicon
from hf_slu.text.words import wording

_NAMED = 3  # problems of a kind that are named; `check` lists them all


@dataclass
class Intake:
    """A job's data. `origins` has the file and line of each labeled text, and `remarks` what the user should know."""

    rows: list[Record]
    logs: LogSample
    validation: list[Record]
    lexicon: Lexicon
    origins: dict[str, str]
    remarks: list[str]


def take_in(
    data: Any,
    unlabeled: Any,
    validation: Any,
    lexicons: Sequence[str | Path],
    options: ReadOptions,
    out_of_scope: Any = None,
) -> Intake:
    corpus = read_corpus(data, options)
    examples = corpus.choose(TRAIN)
    if not any(record["intent"] or record["slots"] for record, _, _ in examples):
        raise SLUError(f"{corpus.name} has no intents and no slots. Pass text without labels as --unlabeled.")
    remarks = _remarks(corpus, examples)
    for path in lexicons:
        corpus.lexicon.update(read_lexicon(path))
    others = replace(options, split=None)
    if out_of_scope is not None:
        texts = [(where, text) for where, text in located_texts(out_of_scope, others) if text.strip()]
        examples = examples + [
            Example({"text": text, "intent": OUT_OF_SCOPE, "slots": []}, where, None) for where, text in texts
        ]
    rows = _canonical_order(examples)
    if (intents := {row["intent"] for row in rows} - {None}) and all(map(is_out_of_scope, intents)):
        raise SLUError(f"{corpus.name}: examples of what is out of scope need at least one intent that is in scope.")
    remarks += unused_entries(corpus, rows)

    held_out = corpus.splits.get(VALIDATION, []) if examples[0].split != VALIDATION else []
    if validation is not None:
        held_out = read_corpus(validation, others).choose(VALIDATION, TEST)
    validation_rows = _canonical_order(held_out)

    logs = sample_logs(() if unlabeled is None else log_texts(unlabeled, others))
    if unlabeled is not None:
        remarks.append(f"Of {logs.lines_read:,} lines of logs, {len(logs):,} distinct ones are used.")
    if logs.too_long:
        remarks.append(f"{logs.too_long:,} lines of logs are left out for having over {MAX_LOG_CHARACTERS} characters.")
    # Logs often contain the labeled rows. Those add nothing, and validation rows must stay unseen.
    labeled = {wording(row["text"]) for row in rows + validation_rows}
    logs[:] = [line for line in logs if wording(line) not in labeled]
    origins = {example.record["text"]: example.where for example in [*held_out, *examples]}
    return Intake(rows, logs, validation_rows, corpus.lexicon, origins, remarks)


def log_texts(source: Any, options: ReadOptions) -> Any:
    """The labeled table's text column is used for logs only if they have it too."""
    texts = read_texts(source, options)
    try:
        yield next(texts, "")
    except SLUError:
        if not options.text_column:
            raise
        texts = read_texts(source, ReadOptions(language=options.language))
    yield from texts


def _canonical_order(examples: Sequence[Example]) -> list[Record]:
    """Sort, so that the weights depend neither on the order of rows nor on how they are spread over files."""
    rows: list[Record] = [{**record, "slots": innermost(record)} for record, _, _ in examples]
    return sorted(rows, key=lambda row: (row["text"], json.dumps(row)))


def _remarks(corpus: Corpus, examples: Sequence[Example]) -> list[str]:
    remarks = []
    if len(splits := corpus.splits) > 1:
        unused = (f"{name} ({len(rows):,} rows)" for name, rows in splits.items() if rows[0] is not examples[0])
        remarks.append(f"Not trained on: {', '.join(unused)}.")
    if corpus.notes:
        remarks.append(f"{len(corpus.notes)} things in the data are not carried over; `hf-slu check` lists them.")
    problems = defaultdict(list)
    for problem in span_problems(examples):
        problems[problem.kind].append(f"  {problem.where}: {problem.message}")
    for kind, what in (
        ("overlap", "nested or overlapping spans are left out"),
        ("cut word", "spans are widened to whole words"),
    ):
        if problems[kind]:
            remarks += [f"{len(problems[kind]):,} {what}, such as:", *problems[kind][:_NAMED]]
    return remarks
