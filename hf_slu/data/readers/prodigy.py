"""Prodigy's annotations. Each line answers one question, so the lines about one text make one row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted
from hf_slu.core.record import joined_intent
from hf_slu.data.corpus import UNUSED_LABELS, Corpus, expecting
from hf_slu.data.data_file import DataFile
from hf_slu.data.files import strictly
from hf_slu.data.record_checks import as_record

from . import json_lines

Tasks = Sequence[tuple[str, Any]]

_ANSWERS = {"accept": "accepted", "reject": "rejected", "ignore": "ignored"}
_OWN_KEYS = ("_input_hash", "_task_hash", "_view_id")
_MANUAL_VIEWS = ("ner_manual", "spans_manual")
_BINARY_VIEWS = ("ner", "spans")


def recognizes(file: DataFile) -> bool:
    rows = [row for row in _first_rows(file) if isinstance(row, dict)]
    answered = [row for row in rows if str(row.get("answer")) in _ANSWERS]
    if any(key in row for row in answered for key in _OWN_KEYS):
        return True
    # Scripts often strip the hashes.
    return answered == rows and any(key in row for row in rows for key in ("spans", "accept", "label"))


def _first_rows(file: DataFile) -> list[Any]:
    if json_lines.recognizes(file):
        return [row for _, row in json_lines.table_of(file.head, "").rows]
    try:
        return file.json[:60] if isinstance(file.json, list) else []
    except SLUError:
        return []


def _tasks(file: DataFile, corpus: Corpus) -> Tasks:
    """Scripts also save them as one JSON list."""
    if json_lines.recognizes(file):
        return [task for table in json_lines.tables(file, corpus.options) for task in strictly(table.rows)]
    return [(task.where, task) for task in file.json]


def read(file: DataFile, corpus: Corpus) -> None:
    tasks, options = _tasks(file, corpus), corpus.options
    for part, key in (
        ("text", options.text_column),
        ("intent", options.intent_column),
        ("slots", options.slots_column),
    ):
        if key and key.lower() != "none" and not any(key in task for _, task in tasks):
            raise SLUError(f"{file.path}: no line has the key {key!r}. Correct --{part}-column.")
    by_text: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    left_out: Counter[str] = Counter()
    for where, task in tasks:
        if task.get("answer") not in (None, *_ANSWERS):
            raise SLUError(f"{where}: the answer is {task['answer']!r:.40}. Make it accept, reject or ignore.")
        if task.get("answer") != "accept":
            left_out[f"{_ANSWERS.get(str(task.get('answer')), 'unanswered')} lines"] += 1
        if task.get("answer") in ("accept", "reject"):
            by_text[as_record({"text": task.get(options.text_column or "text")}, where)["text"]].append((where, task))
    partial = []
    for text, own in by_text.items():
        own.sort(key=lambda pair: pair[1].get("_timestamp") or 0)
        if not (accepted := [(where, task) for where, task in own if task["answer"] == "accept"]):
            continue
        intent, slots = _intent(own, corpus), _slots(text, accepted, corpus)
        if slots is None and not options.slots_column:
            partial += [where for where, task in accepted if task.get("spans") and _is_binary(task)]
        if intent is None and slots is None:
            left_out["texts with neither an intent nor a full set of spans"] += 1
        else:
            corpus.add(
                {"text": text, "intent": intent, "slots": slots, "slots_unlabeled": slots is None}, accepted[0][0]
            )
    if partial:
        corpus.problem(
            UNUSED_LABELS,
            partial[0],
            f"the spans of {counted(len(partial), 'line')} were accepted one at a time, so there may be more. "
            "Complete them with ner.silver-to-gold or ner.manual",
        )
    if left_out:
        corpus.note(file.path, f"left out: {', '.join(f'{what} ({count:,})' for what, count in left_out.items())}")


def _intent(tasks: Tasks, corpus: Corpus) -> str | None:
    """A choice names all of a text's intents, and a yes or no is about one. The newest answer holds."""
    names: set[str] = set()
    refused: set[str] = set()
    for where, task in tasks:
        with expecting("a Prodigy task", None, where):
            key = corpus.options.intent_column or next((key for key in ("accept", "label") if key in task), "intent")
            named = _names(task, key)
        if task["answer"] == "reject":
            # Rejecting a text's spans says nothing about a label that came with the text.
            named = named if key == "label" and _view(task) not in (*_MANUAL_VIEWS, *_BINARY_VIEWS) else set()
            differs, names, refused = bool(names & named), names - named, refused | named
        elif key == "label":
            differs, names, refused = bool(refused & named), names | named, refused - named
        else:
            differs, names = bool(names and named and names != named), named or names
        if differs:
            corpus.problem("conflict", where, "an earlier answer gives this text another intent; this one is used")
    return joined_intent(names)


def _names(task: Any, key: str) -> set[str]:
    given = task.get(key)
    names = given if isinstance(given, list) else [given]
    # An option's id is its label, unless it is a mere number.
    shown = {one["id"]: one.get("text") for one in task.get("options") or () if isinstance(one["id"], int)}
    return {str(shown.get(name) or name) for name in names if name not in (None, "")}


def _slots(text: str, accepted: Tasks, corpus: Corpus) -> list[Any] | None:
    """Return None if nobody marked them all. Passes over a text for different labels add up."""
    key = corpus.options.slots_column
    slots: list[Any] | None = None
    for where, task in accepted:
        with expecting("a Prodigy task", None, where):
            if (key or "").lower() == "none" or not _has_all_spans(task, key or "spans"):
                continue
            spans = [
                {"slot": span["label"], "start": span["start"], "end": span["end"], "value": span.get("text")}
                for span in task.get(key or "spans") or ()
                if span.get("answer", "accept") == "accept"
            ]
        marked = as_record({"text": text, "slots": spans}, where)["slots"]
        kept = [old for old in slots or [] if not any(_replaces(new, old) for new in marked)]
        if any(old not in kept and old not in marked for old in slots or []):
            corpus.problem("conflict", where, "an earlier answer gives this text other spans; these are used")
        slots = kept + marked
    return slots


def _replaces(new: Any, old: Any) -> bool:
    return bool(new["slot"] == old["slot"] or (new["start"] < old["end"] and old["start"] < new["end"]))


def _has_all_spans(task: Any, key: str) -> bool:
    view = _view(task)
    if _is_binary(task) or view in ("pos", "pos_manual", "dep"):
        return False
    if view in ("classification", "choice") or (view is None and "label" in task):
        # Here spans may be mere highlights of the patterns that found the text.
        spans = task.get(key)
        return bool(spans) and all("label" in span and ("pattern" not in span or "tokens" in task) for span in spans)
    # Where nothing was marked, the key may be missing.
    return view in _MANUAL_VIEWS or key in task or (view in (None, "blocks") and "tokens" in task)


def _is_binary(task: Any) -> bool:
    if view := _view(task):
        return view in _BINARY_VIEWS
    # Old versions name no view. Only their manual ones have tokens, and only suggested spans have a score.
    suggested = any("score" in span or "priority" in span for span in task.get("spans") or ())
    return bool(task.get("_is_binary")) or (suggested and "tokens" not in task and "label" not in task)


def _view(task: Any) -> Any:
    return task.get("view_id", "review") if task.get("_view_id") == "review" else task.get("_view_id")
