"""Each command calls the public function of its name, and shows the result."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import hf_slu
from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted, say
from hf_slu.core.record import Record
from hf_slu.core.spoken import has_audio_suffix
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.notation.rendering import one_line
from hf_slu.data.recordings import read_recordings
from hf_slu.data.writing import check_output, json_line
from hf_slu.evaluation.assessment import Assessment, Difference
from hf_slu.evaluation.evaluate import assess_recordings
from hf_slu.evaluation.report import check_report_path

from . import demo_tour, display


def demo(arguments: Namespace) -> None:
    """Train a small assistant on shipped data, and show what it understands."""
    folder = arguments.output or demo_tour.free_folder()
    demo_tour.show(*hf_slu.demo(folder, arguments.recipe), folder)


def train(arguments: Namespace) -> None:
    """Train a model, or fine-tune one."""
    from hf_slu.training.hardware import processes

    hf_slu.train(
        arguments.data,
        arguments.output,
        validation=arguments.validation,
        teacher=arguments.teacher,
        start_from=arguments.start_from,
        resume=arguments.resume,
        overwrite=arguments.overwrite,
        **_recipe_options(arguments),
    )
    if processes().is_main_process:
        say(f"Saved the model in {arguments.output}")


def predict(arguments: Namespace) -> None:
    """Print a JSON record for each utterance, in order."""
    if arguments.texts and arguments.input:
        raise SLUError("Give either utterances or --input, not both.")
    parse, context = _load(arguments.model, arguments), arguments.context
    if not arguments.texts and not arguments.input and sys.stdin.isatty():  # who types wants each answer at once
        records: Iterable[Record] = (
            one for text in hf_slu.read_texts("-") for one in hf_slu.predict(parse, [text], context=context)
        )
    else:
        source = list(map(_text_or_audio, arguments.texts)) or arguments.input or "-"
        if isinstance(source, str) and has_audio_suffix(source):
            source = [{"audio": source}]
        records = hf_slu.predict(parse, source, _read_options(arguments), context=context)
    if failed := display.records(records):
        count, first = failed
        raise SLUError(f'{count:,} of the lines got a record with "error" and no answer. The first is {first}')


def hints(arguments: Namespace) -> None:
    """Print the phrases to give your own speech recognizer as hints, the most useful first."""
    print(*map(one_line, hf_slu.hints(arguments.model, arguments.count)), sep="\n")


def evaluate(arguments: Namespace) -> None:
    """Score a model on labeled utterances, and show where it fails."""
    _check_report(arguments)
    recordings = read_recordings(arguments.data, _read_options(arguments), beside_text=bool(arguments.asr))
    data: Any = recordings or hf_slu.read_corpus(arguments.data, _read_options(arguments))
    assess: Any = assess_recordings if recordings else hf_slu.assess
    loaded = (_load(one, arguments) for one in (arguments.model, arguments.against) if one)
    result, *rival = (assess(parse, data, typos=arguments.typos) for parse in loaded)
    title = f"{Path(arguments.model).name} on {Path(arguments.data).name}" + ", with typos" * arguments.typos
    _show(result, result.compare(*rival) if rival else {}, title, arguments)


def cross_validate(arguments: Namespace) -> None:
    """Score a recipe without a test set, by training on parts of the data."""
    _check_report(arguments)
    result = hf_slu.cross_validate(arguments.data, arguments.folds, **_recipe_options(arguments))
    _show(result, {}, f"{arguments.folds}-fold cross-validation on {Path(arguments.data).name}", arguments)


def suggest(arguments: Namespace) -> None:
    """Pick the log lines most worth labeling, with the model's guesses to correct."""
    if arguments.output:
        check_output(arguments.output, arguments.overwrite)
    rows = hf_slu.suggest(
        arguments.model,
        arguments.logs,
        arguments.count,
        labeled=arguments.labeled,
        options=_read_options(arguments),
        device=arguments.device,
    )
    if len(rows) < arguments.count:
        say(f"The logs have only {counted(len(rows), 'distinct line')} without a label.")
    if arguments.output and rows:
        display.converted(hf_slu.convert(rows, arguments.output, overwrite=arguments.overwrite), arguments.output)
    else:
        display.records(rows)


def label(arguments: Namespace) -> None:
    """Label logs in a page while a model learns, or let a language model label a sample."""
    if arguments.llm is not None:
        return _label_with_llm(arguments)
    if arguments.llm_model:
        raise SLUError("--llm-model goes with --llm. To guess in the page with your own model, use --model.")
    return hf_slu.label_in_page(
        arguments.logs,
        arguments.output,
        **{name: getattr(arguments, name) for name in ("model", "schema", "port", "device")},
        learn=not arguments.no_learning,
        browse=sys.stderr.isatty(),
        options=_read_options(arguments),
    )


def _label_with_llm(arguments: Namespace) -> None:
    if arguments.model or arguments.port is not None:
        raise SLUError("--model and --port are for the page. Leave them out, or leave out --llm.")
    counts = hf_slu.label(
        arguments.logs,
        arguments.output,
        **{name: getattr(arguments, name) for name in ("schema", "llm", "llm_model", "count", "parallel")},
        options=_read_options(arguments),
        confirm=lambda: arguments.yes or not sys.stdin.isatty() or display.ask("Send them?"),
    )
    added = f"Added {counted(counts.added, 'model-labelled row')}, {counts.without_calls:,} of them without a call."
    say(f"{added} {arguments.output} has {counted(counts.rows, 'row')}.")
    if counts.left_out:
        say(f"Left out {counted(counts.left_out, 'line')} without a valid answer. A rerun asks again.")


def export(arguments: Namespace) -> None:
    """Write a model as ONNX, which starts at once and runs without torch."""
    exported = hf_slu.export(
        arguments.model,
        arguments.output,
        texts=arguments.input,
        int8=not arguments.float,
        options=_read_options(arguments),
        overwrite=arguments.overwrite,
    )
    for weights, share in exported.agreements.items():
        say(f"With {weights} weights, {share:.1%} of {exported.compared:,} answers are equal.")
    say(f"Wrote {exported.size / 1e6:.1f} MB with {exported.weights} weights to {arguments.output}")


def serve(arguments: Namespace) -> None:
    """Answer over HTTP, also as an NLU server for Rasa."""
    hf_slu.serve(_load(arguments.model, arguments), arguments.host, arguments.port)


def convert(arguments: Namespace) -> None:
    """Write data as JSON Lines, Rasa YAML, CoNLL or Label Studio's tasks."""
    corpus = hf_slu.convert(arguments.data, arguments.output, _read_options(arguments), arguments.overwrite)
    display.converted(corpus, arguments.output)


def split(arguments: Namespace) -> None:
    """Hold out a test set, with a share of each intent and no copy of a training row."""
    output = arguments.output or Path(f"{Path(arguments.data).resolve().stem}-split")
    options = {name: getattr(arguments, name) for name in ("test_share", "seed", "overwrite")}
    corpus = hf_slu.split(arguments.data, output, options=_read_options(arguments), **options)
    display.converted(corpus, output)
    print(
        ", ".join(f"{len(rows):,} for {name}" for name, rows in sorted(corpus.splits.items(), reverse=True)),
        file=sys.stderr,
    )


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
        device=arguments.device,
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

    card = {"license": arguments.license, "language": arguments.language, "tags": arguments.tag}
    if url := hf_slu.push(arguments.model, arguments.repo_id, public=arguments.public, confirm=confirm, **card):
        print(url)


def _load(model: str, arguments: Namespace) -> Any:
    return hf_slu.load(model, arguments.scope_threshold, arguments.device, arguments.asr)


def _text_or_audio(argument: str) -> Any:
    """One word that ends like an audio file is taken for one, so that a mistyped path is not parsed as a text."""
    return {"audio": argument} if has_audio_suffix(argument) and " " not in argument else argument


def _check_report(arguments: Namespace) -> None:
    if arguments.report:
        check_report_path(arguments.report)


def _show(result: Assessment, lead: dict[str, Difference], title: str, arguments: Namespace) -> None:
    (display.assessment_as_json if arguments.json else display.assessment)(result, lead)
    if arguments.report:
        result.write_report(arguments.report, title)
        say(f"Wrote {arguments.report}")


def _recipe_options(arguments: Namespace) -> dict[str, Any]:
    return {
        **{name: getattr(arguments, name) for name in ("unlabeled", "out_of_scope", "recipe", "encoder", "seed")},
        "schema": arguments.schema,
        "device": arguments.device,
        "lexicons": arguments.lexicon,
        "augment": arguments.augment and (arguments.augment, arguments.augment_count),
        "settings": dict(arguments.set),
        "options": _read_options(arguments),
    }


def _read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{field.name: getattr(arguments, field.name) for field in fields(ReadOptions)})
