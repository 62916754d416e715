"""Read a user's sources into a run's data."""

import copy
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hf_slu.core.context import as_input
from hf_slu.core.declarations import Declarations
from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted
from hf_slu.core.nesting import flattened, requests, tree, with_tree
from hf_slu.core.record import Record, without_slot_labels
from hf_slu.core.schema import OUT_OF_SCOPE, Schema, is_out_of_scope
from hf_slu.data.calls.rows import CallRows, calls_other_function
from hf_slu.data.corpus import TEST, TRAIN, VALIDATION, Corpus, Example, ReadOptions
from hf_slu.data.files import strictly
from hf_slu.data.lexicon_files import read_lexicon
from hf_slu.data.loading import read_corpus
from hf_slu.data.logs import MAX_LOG_CHARACTERS, LogSample, read_logs, sample_logs
from hf_slu.data.schema_files import add_schema, read_schema
from hf_slu.data.splitting import unseen_rows
from hf_slu.data.templates import fill_templates
from hf_slu.data.texts import scan_texts
from hf_slu.models.loading import load_predictor
from hf_slu.text.fingerprints import identity
from hf_slu.text.lexicon import Lexicon
from hf_slu.training.conversation import has_cues, lost_by_flattening, with_requests_apart
from hf_slu.values.languages import guess_language

from .data_remarks import remarks_on

_TEXTS_FOR_LANGUAGE = 1000


@dataclass
class TrainingData:
    """What a run learns from.

    Attributes:
        schema: The labels that the rows have.
        origins: The file and line of each labeled text.
        remarks: What the user should know.
        declared: What the user's schema file, the data's own declarations and its calls say.
        known_intents: Those of the model that the run starts from, if `declared` has any.
    """

    rows: list[Record]
    logs: list[str]
    validation: list[Record]
    schema: Schema
    lexicon: Lexicon
    origins: dict[str, str]
    remarks: list[str]
    declared: Declarations = field(default_factory=Declarations)
    calls: CallRows | None = None
    template_texts: Collection[str] = ()
    known_intents: Collection[str] = ()

    @property
    def has_slots(self) -> bool:
        return bool(self.schema.slot_types)

    @property
    def has_cues(self) -> bool:
        return has_cues([*self.rows, *map(as_input, self.logs)])


def read_training_data(
    data: Any,
    options: ReadOptions,
    lexicons: Sequence[str | Path] = (),
    unlabeled: Any = None,
    validation: Any = None,
    out_of_scope: Any = None,
    flat: bool = False,
    schema_source: Any = None,
    earlier_model: str | Path | None = None,
) -> TrainingData:
    """Read the sources that `train` takes.

    Args:
        flat: Whether the recipe learns only one intent a row and the innermost slots.
        earlier_model: The model that the run starts from or is taught by. Its schema is kept.
    """
    given = Declarations() if schema_source is None else read_schema(schema_source)
    corpus, side_options = _whole_corpus(data, options, lexicons, given), replace(options, split=None)
    examples, remarks = _labeled_examples(corpus, given, has_data=data is not None)
    own_intents = Schema.of([example.record for example in examples]).intents
    held_out = _validation_examples(corpus, examples, validation, side_options)
    if out_of_scope is not None:
        examples = examples + _out_of_scope_examples(out_of_scope, side_options)
    logs = read_unlabeled(unlabeled, side_options, remarks.append)

    rows = _canonical_order(example.record for example in examples)
    declared, calls = Declarations(), None
    known_intents: list[str] = []
    if corpus.declared or any("calls" in row for row in rows):
        declared, known_intents = _declarations(corpus, [*(row["text"] for row in rows), *logs], earlier_model)
        calls = CallRows(rows, declared, corpus.lexicon)
        rows = calls.rows
        remarks += calls.remarks()
    rows = _learnable_rows(rows, flat, remarks.append)
    schema = Schema.of(rows)
    if schema.intents and not declared.intents and all(map(is_out_of_scope, schema.intents)):
        raise SLUError(f"{corpus.name}: examples of what is out of scope need at least one intent that is in scope.")
    if out_of_scope is not None and OUT_OF_SCOPE not in own_intents:
        schema = schema._replace(added_intents=[OUT_OF_SCOPE])
    unmarked = given.slots.keys() - {one.slot for one in schema.slot_types}
    if unmarked and data is not None and not earlier_model:
        remarks.append(f"No row marks these slots of the schema, which need examples: {', '.join(sorted(unmarked))}.")
    validation_rows = _validation_rows(held_out, rows, flat, remarks.append)

    if unlabeled is not None:
        remarks.append(f"Using {counted(len(logs), 'distinct line')} of the logs' {logs.lines_read:,}.")
    if logs.too_long:
        remarks.append(f"Left out {counted(logs.too_long, 'line')} of logs with over {MAX_LOG_CHARACTERS} characters.")
    return TrainingData(
        rows=rows if schema.slot_types else list(map(without_slot_labels, rows)),
        logs=lines_apart_from(logs, rows + validation_rows),
        validation=validation_rows,
        schema=schema,
        lexicon=corpus.lexicon,
        origins={example.record["text"]: example.where for example in [*held_out, *examples]},
        remarks=remarks,
        declared=declared,
        calls=calls,
        template_texts=corpus.template_of,
        known_intents=known_intents,
    )


def read_unlabeled(source: Any, options: ReadOptions, say: Callable[[str], object]) -> LogSample:
    """The labeled table's text column is used for logs only if they have it too."""
    if source is None:
        return LogSample()
    texts = read_logs(source, options, say)
    try:
        first = list(islice(texts, 1))
    except SLUError:
        if not options.text_column:
            raise
        first, texts = [], read_logs(source, ReadOptions(language=options.language), say)
    return sample_logs(chain(first, texts))


def lines_apart_from(logs: Iterable[str], rows: Iterable[Record]) -> list[str]:
    """Logs often contain the labeled rows. Those add nothing, and rows that are scored must stay unseen."""
    labeled = set(map(identity, rows))
    return [line for line in logs if identity(as_input(line)) not in labeled]


def _whole_corpus(data: Any, options: ReadOptions, lexicons: Sequence[str | Path], given: Declarations) -> Corpus:
    if data is None and given.slots and not given.intents:
        raise SLUError('The schema has only slots. Give labeled DATA, or add "intents" with examples to the schema.')
    if data is None and not given:
        raise SLUError("There is nothing to learn from. Give labeled DATA, a --schema, or both.")
    corpus = Corpus("The schema", options) if data is None else read_corpus(data, options)
    for path in lexicons:
        corpus.lexicon.update(read_lexicon(path))
    if given:
        add_schema(corpus, given)
    fill_templates(corpus)  # those that waited for values
    return corpus


def _labeled_examples(corpus: Corpus, given: Declarations, has_data: bool) -> tuple[list[Example], list[str]]:
    """Return the training examples, and the remarks on them. A schema with intents needs none."""
    examples = corpus.choose(TRAIN) if has_data or corpus.examples else []
    if not any(record["intent"] or record["slots"] for record, _, _ in examples) and (examples or not given.intents):
        raise SLUError(f"{corpus.name} has no intents and no slots. Pass text without labels as --unlabeled.")
    remarks = remarks_on(corpus, examples)
    if given.intents and (strays := [one for one in examples if calls_other_function(one.record, given)]):
        remark = f"a function that the schema lacks, first at {strays[0].where}"
        examples = [one for one in examples if not calls_other_function(one.record, given)]
        if not any(one.record.get("calls") for one in examples):
            raise SLUError(f"All rows call {remark}. Pass the schema that these calls were made with.")
        remarks.append(f"Left out {counted(len(strays), 'row')} calling {remark}.")
    return examples, remarks


def _declarations(corpus: Corpus, texts: Sequence[str], model: str | Path | None) -> tuple[Declarations, list[str]]:
    """Return the schema, on top of that of a model which the run starts from, and that model's intents."""
    earlier = load_predictor(model) if model else None
    declared = copy.deepcopy(earlier.featurizer.declared) if earlier else Declarations()
    if corpus.declared.language != "en":  # English is also what a source says that names none
        declared.language = corpus.declared.language
    elif not declared:
        declared.language = guess_language(texts[:: len(texts) // _TEXTS_FOR_LANGUAGE + 1])
    declared.update(copy.deepcopy(corpus.declared))
    return declared, earlier.model.config.intents if earlier else []


def _validation_examples(
    corpus: Corpus, examples: Sequence[Example], source: Any, options: ReadOptions
) -> list[Example]:
    if source is not None:
        return read_corpus(source, options).choose(VALIDATION, TEST)
    return corpus.splits.get(VALIDATION, []) if examples and examples[0].split != VALIDATION else []


def _out_of_scope_examples(source: Any, options: ReadOptions) -> list[Example]:
    return [
        Example({"text": str(text), "intent": OUT_OF_SCOPE, "slots": []}, where)
        for where, text in strictly(scan_texts(source, options))
        if text.strip()
    ]


def _learnable_rows(rows: list[Record], flat: bool, say: Callable[[str], object]) -> list[Record]:
    rows = with_requests_apart(rows)
    if flat and (lost := lost_by_flattening(rows)):
        say(f"This recipe is flat, unlike accurate and fast: {lost}.")
        rows = [flattened(row) for row in rows if len(requests(row)) < 2]
    return _canonical_order(with_tree(row, tree(row)) for row in rows)


def _validation_rows(
    held_out: Sequence[Example], trained: Sequence[Record], flat: bool, say: Callable[[str], object]
) -> list[Record]:
    rows = unseen_rows(_canonical_order(example.record for example in held_out), trained)
    if repeated := len(held_out) - len(rows):
        say(f"Left {counted(repeated, 'training row')} out of the validation rows.")
    return list(map(flattened, rows)) if flat else rows


def _canonical_order(rows: Iterable[Record]) -> list[Record]:
    """Sort, so that the weights depend neither on the order of rows nor on how they are spread over files."""
    return sorted(rows, key=lambda row: (row["text"], json.dumps(row)))
