"""Turn a table's rows into records, or into texts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from hf_slu.core.errors import SLUError
from hf_slu.data.corpus import Corpus, ReadOptions
from hf_slu.data.files import Line, strictly
from hf_slu.data.notation import markup
from hf_slu.data.notation.tags import join_tokens

from .cells import as_list, items
from .columns import OWN_FIELDS, ColumnFinder, Columns, Row

Rows = Iterable[tuple[str, Row | SLUError]]  # after its `file:line`, a row or the reason why there is none

_ROWS_TO_TELL_COLUMNS = 200


class Table(NamedTuple):
    """In one that is `typed_by_hand`, a missing intent is a mistake, such as a merged cell."""

    name: str
    rows: Rows
    split: str | None = None
    typed_by_hand: bool = False
    why_left_out: str | None = None


def add_table(corpus: Corpus, table: Table) -> None:
    if table.why_left_out:
        corpus.note(table.name, f"not read, as {table.why_left_out}")
    if not (located := list(strictly(table.rows))):
        return
    finder = ColumnFinder([row for _, row in located], corpus.options, table.name)
    columns, first = finder.labeled(), len(corpus.examples)
    for where, cells in located:
        row = text_and_slots(cells, columns, where, corpus.options.tag_names or ())
        says_nothing = not (columns.marked or columns.tags) and _cell(cells, columns.spans) is None
        row["intent"], row["synthetic"] = _cell(cells, columns.intent), cells.get("synthetic") is True
        row["slots_unlabeled"] = says_nothing or cells.get("slots_unlabeled") is True
        corpus.add(row, where, str(_cell(cells, columns.split) or table.split or ""))
    bare = [example.where for example in corpus.examples[first:] if example.record["intent"] is None]
    if table.typed_by_hand and 0 < len(bare) < len(located):
        raise SLUError(
            f"{bare[0]}: the column {columns.intent!r} is empty. Give each row its intent, or remove the row."
        )
    if unused := [name for name in finder.filled if name and name not in (*vars(columns).values(), *OWN_FIELDS)]:
        corpus.note(table.name, f"columns not used: {', '.join(unused)}")


def table_texts(table: Table, options: ReadOptions) -> Iterator[Line]:
    remaining = iter(table.rows)
    head = list(islice(remaining, _ROWS_TO_TELL_COLUMNS))
    if not (readable := [row for _, row in head if not isinstance(row, SLUError)]):
        list(strictly(head))  # with no row to go by, the first error is that of the whole file
        return
    columns = ColumnFinder(readable, options, table.name).unlabeled()
    for where, cells in chain(head, remaining):
        try:
            yield as_line(
                where, cells if isinstance(cells, SLUError) else text_and_slots(cells, columns, where)["text"]
            )
        except SLUError as error:
            yield where, error


def as_line(where: str, text: Any) -> Line:
    return where, text if isinstance(text, str | SLUError) else SLUError(
        f"{where}: expected a text, found {text!r:.40}."
    )


def text_and_slots(cells: Row, columns: Columns, where: str, tag_names: Sequence[str] = ()) -> dict[str, Any]:
    """A text that is missing or no string is passed on as it is, for the record's check to name."""
    text, tokens = _cell(cells, columns.marked) or _cell(cells, columns.text), _cell(cells, columns.tokens)
    if not isinstance(text, str):
        if tokens is None:
            return {"text": _cell(cells, columns.marked or columns.text)}
        text = None
    elif columns.marked:
        return dict(zip(("text", "slots"), markup.parse(text, where), strict=True))
    elif not columns.tags:
        spans = _cell(cells, columns.spans) or []
        listed = as_list(spans)
        return {"text": text, "slots": spans if listed is None else [_span(span, text) for span in listed]}
    words = [str(word) for word in (str(text).split() if tokens is None else items(tokens))]
    if not columns.tags:
        if _cell(cells, columns.spans):
            raise SLUError(f"{where}: spans count characters, so they need a text and not tokens.")
        return join_tokens(words, ["O"] * len(words), where)
    try:
        return join_tokens(words, [_tag(tag, tag_names, where) for tag in items(cells.get(columns.tags))], where, text)
    except SLUError as error:
        raise SLUError(f"{error} If {columns.tags!r} does not hold slots, use --slots-column.") from None


def _cell(cells: Row, column: str | None) -> Any:
    return None if column is None else cells.get(column)


def _tag(tag: Any, names: Sequence[str], where: str) -> str:
    if not str(tag).isdecimal():
        return str(tag)
    if int(tag) >= len(names):
        raise SLUError(f"{where}: the tag {tag} has no name. List the names in order: --tag-names O,B-city,I-city.")
    return names[int(tag)]


def _span(span: Any, text: str) -> Any:
    """Accept the names that Rasa and annotation tools give to a span's label."""
    if (
        not isinstance(span, Mapping)
        or "slot" in span
        or not all(type(span.get(end)) is int for end in ("start", "end"))
    ):
        return span
    entity = {"entity": span.get("label") or span.get("type"), **span}
    return {"start": span["start"], "end": span["end"], **markup.rasa_labels(entity, text[span["start"] : span["end"]])}
