"""Each command calls the public function of its name, and shows the result."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict, fields

import hf_slu
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.writing import check_output, json_line
from hf_slu.models.errors import SLUError
from hf_slu.models.schema import Record

from . import display


def demo(arguments: Namespace) -> None:
    """Train on a small shipped data set, and show scores and parses."""
    scores, parses = hf_slu.demo(arguments.output, arguments.recipe)
    display.scores(scores)
    display.parses(parses)


def train(arguments: Namespace) -> None:
    """Train a model, or fine-tune one."""
    hf_slu.train(
        arguments.data,
        arguments.output,
        unlabeled=arguments.unlabeled,
        validation=arguments.validation,
        recipe=arguments.recipe,
        encoder=arguments.encoder,
        start_from=arguments.start_from,
        lexicons=arguments.lexicon,
        augment=arguments.augment and (arguments.augment, arguments.augment_count),
        seed=arguments.seed,
        settings=dict(arguments.set),
        options=_read_options(arguments),
        resume=arguments.resume,
        overwrite=arguments.overwrite,
    )


def predict(arguments: Namespace) -> None:
    """Print a JSON record for each utterance, in order."""
    if arguments.texts and arguments.input:
        raise SLUError("Give either utterances or --input, not both.")
    options = _read_options(arguments)
    if not arguments.texts and not arguments.input and sys.stdin.isatty():
        parse = hf_slu.load(arguments.model)  # someone who types wants each answer at once, not in batches
        records: Iterable[Record] = map(parse, hf_slu.read_texts("-"))
    else:
        records = hf_slu.predict(arguments.model, arguments.texts or arguments.input or "-", options)
    for record in display.counted(records):
        sys.stdout.write(json_line(record) + "\n")


def evaluate(arguments: Namespace) -> None:
    """Score a model on labeled utterances."""
    scores = hf_slu.evaluate(arguments.model, arguments.data, _read_options(arguments))
    if arguments.json:
        print(json.dumps({name: round(value, 2) for name, value in scores.items()}))
    else:
        display.scores(scores)


def convert(arguments: Namespace) -> None:
    """Write data as JSON Lines, Rasa YAML or CoNLL."""
    corpus = hf_slu.convert(arguments.data, arguments.output, _read_options(arguments), arguments.overwrite)
    display.converted(corpus, arguments.output)


def check(arguments: Namespace) -> int:
    """Count intents and slots, and list the problems that cost accuracy."""
    findings = hf_slu.check(arguments.data, arguments.other, _read_options(arguments))
    if arguments.json:
        print(json_line(asdict(findings) | {"problems": [problem._asdict() for problem in findings.problems]}))
    else:
        display.findings(findings)
    return int(arguments.strict and bool(findings.problems))


def augment(arguments: Namespace) -> None:
    """Write new labeled utterances like the given ones."""
    check_output(arguments.output, arguments.overwrite)
    rows = hf_slu.augment(
        arguments.data,
        arguments.count,
        method=arguments.method,
        intents=arguments.intent,
        lexicons=arguments.lexicon,
        seed=arguments.seed,
        settings=dict(arguments.set),
        options=_read_options(arguments),
    )
    if not rows:
        raise SLUError(f"{arguments.output} is not written, as no new row was found. Try another --method.")
    display.converted(hf_slu.convert(rows, arguments.output, overwrite=arguments.overwrite), arguments.output)


def push(arguments: Namespace) -> None:
    """List what a model holds, and upload it to the Hub."""

    def confirm() -> bool:
        return not arguments.dry_run and (arguments.yes or not sys.stdin.isatty() or display.ask("Upload?"))

    if url := hf_slu.push(arguments.model, arguments.repo_id, public=arguments.public, confirm=confirm):
        print(url)


def _read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{field.name: getattr(arguments, field.name) for field in fields(ReadOptions)})
