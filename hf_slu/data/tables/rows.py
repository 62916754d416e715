"""Turn a table's rows into records."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.data.corpus import Corpus
from hf_slu.data.notation import markup
from hf_slu.data.notation.tags import join_tokens

from .cells import as_list, items
from .columns import OWN_FIELDS, ColumnFinder, Columns, Row

Rows = Iterable[tuple[str, Row]]  # each row follows its `file:line`


def add_table(corpus: Corpus, rows: Rows, source: object, typed_by_hand: bool = False) -> None:
    """Add a table's rows. In one typed by hand, a missing intent is a mistake, such as a merged cell."""
    if not (located := list(rows)):
        return
    finder = ColumnFinder([row for _, row in located], corpus.options, source)
    columns, first = finder.labeled(), len(corpus.examples)
    for where, cells in located:
        row = text_and_slots(cells, columns, where, corpus.options.tag_names or ())
        row |= {"intent": _cell(cells, columns.intent), "synthetic": cells.get("synthetic") is True}
        corpus.add(row, where, str(_cell(cells, columns.split) or ""))
    bare = [example.where for example in corpus.examples[first:] if example.record["intent"] is None]
    if typed_by_hand and 0 < len(bare) < len(located):
        raise SLUError(
            f"{bare[0]}: the column {columns.intent!r} is empty. Give each row its intent, or remove the row."
        )
    if unused := [name for name in finder.filled if name and name not in (*vars(columns).values(), *OWN_FIELDS)]:
        corpus.note(source, f"columns not used: {', '.join(unused)}")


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
