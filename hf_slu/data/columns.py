"""Work out which column of a table is which, and turn its rows into records."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hf_slu.models.errors import SLUError

from . import markup
from .corpus import Corpus, ReadOptions
from .tokens import TAG, join_tokens

Row = Mapping[str, Any]
Rows = Iterable[tuple[str, Row]]  # each row follows its `file:line`

# Each tier outranks the next. Two columns of one tier are a tie, which the user must break.
_TEXT = (
    "annotutt answerannotation annotatedtext annotatedutterance",
    "text utterance utt sentence",
    "query input message phrase trainingphrase example question transcript transcription seqin usersays "
    "utterances texts sentences examples phrases",
)
_TOKENS = ("tokens words", "token word")
_INTENT = ("intent", "intentname intentlabel intents labeltext", "label category class labels target")
_SLOTS = ("slots entities spans", "tags slottags slotlabels nertags biotags bio iob seqout ner tag slot")
_SPLIT = ("split partition",)
_BOOKKEEPING = re.compile(r"|id|.*[ _.]id|index|idx|no|nr|number|row|#|unnamed.*|locale|lang|language|notes?|comments?")
_OWN_FIELDS = {"synthetic", "confidence", "intent_ranking", "in_scope"}
_LIST = re.compile(r"\[\s*(['\"{\d].*)?\]", re.DOTALL)


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def usual_names(options: ReadOptions) -> set[str]:
    """Return the names by which a header is recognized."""
    given = (options.text_column, options.intent_column, options.slots_column)
    return {*" ".join(_TEXT + _TOKENS + _INTENT + _SLOTS).split(), *(plain_name(name) for name in given if name)}


@dataclass
class Columns:
    """`text` may be None where `tokens` is not. `marked` says that the text holds its slots as markup."""

    text: str | None
    tokens: str | None = None
    marked: bool = False
    slots: str | None = None
    intent: str | None = None
    split: str | None = None
    tag_names: Sequence[str] | None = None

    def row(self, cells: Row, where: str) -> dict[str, Any]:
        text, tokens, labels = (cells.get(name or "\0") for name in (self.text, self.tokens, self.slots))
        row = {"text": text, "intent": cells.get(self.intent or "\0"), "synthetic": cells.get("synthetic") is True}
        labels = _items(labels, where)
        if isinstance(text, str) and self.marked:
            row["text"], row["slots"] = markup.parse(text, where)
        elif isinstance(text, str) and all(isinstance(label, Mapping) for label in labels):
            row["slots"] = [_span(label, text) for label in labels]
        elif isinstance(text, str) or tokens is not None:
            words = str(text).split() if tokens is None else [str(token) for token in _items(tokens, where)]
            tags = [self._tag(tag, where) for tag in labels] if self.slots else ["O"] * len(words)
            row |= join_tokens(words, tags, where, text if isinstance(text, str) else None)
        return row

    def _tag(self, tag: Any, where: str) -> str:
        if not str(tag).isdecimal():
            return str(tag)
        if int(tag) >= len(self.tag_names or ()):
            raise SLUError(f"{where}: the tag {tag} has no name. List the names in order: --tag-names O,B-city,I-city")
        return (self.tag_names or ())[int(tag)]


def find_columns(rows: Sequence[Row], options: ReadOptions, source: object, labeled: bool = True) -> Columns:
    """Decide from the options, then from what the columns hold, then from their names."""
    cells: dict[str, list[Any]] = {}
    for row in rows:
        for name, cell in row.items():
            cells.setdefault(name, []).extend([] if cell in (None, "", []) else [cell])

    def unclear(what: str, option: str) -> SLUError:
        listed = ", ".join(f"{name!r:.40}" for name in cells)
        return SLUError(f"{source}: cannot tell which column holds {what}. The columns are {listed}. Use {option}.")

    def pick(given: str | None, tiers: Sequence[str], among: Iterable[str], what: str, option: str) -> str | None:
        if given:
            found = [name for name in cells if name == given] or [
                name for name in cells if plain_name(name) == plain_name(given)
            ]
            if len(found) != 1 and given.lower() != "none":
                raise unclear(f"{what}: none is named {given!r}", option)
            return found[0] if found else None
        for tier in tiers:
            if found := [name for name in among if plain_name(name) in tier.split()]:
                if len(found) > 1:
                    raise unclear(what, option)
                return found[0]
        return None

    listed = [name for name, values in cells.items() if values and all(map(_is_list, values))]
    scalar = [name for name in cells if name not in listed]
    labeling = [name for name in cells if cells[name] and _holds_slots(cells[name])]
    about_slots = ("the slots", "--slots-column")
    slots = pick(options.slots_column, _SLOTS, labeling, *about_slots)
    if not options.slots_column and not slots:
        if len(labeling) > 1 and labeled:
            raise unclear(*about_slots)
        slots = labeling[0] if labeling else pick(None, _SLOTS, cells, *about_slots)

    # Where spans are given apart, brackets in the text are text.
    apart = options.slots_column or slots in labeling or (slots and any(row.get(slots) == [] for row in rows))
    marked = [] if apart else [name for name in scalar if any(markup.ANY.search(str(cell)) for cell in cells[name])]
    about_text = ("the text", "--text-column")
    text = pick(options.text_column, _TEXT, marked, *about_text)
    if not text and len(marked) > 1:
        raise unclear(*about_text)
    remark = marked and _BOOKKEEPING.fullmatch(marked[0].lower())
    text = text or (marked[0] if marked and not remark else pick(None, _TEXT, scalar, *about_text))
    tokens = text if text in listed else pick(None, _TOKENS + _TEXT, listed, *about_text)
    tokens = tokens or (pick(None, _TOKENS[:1], scalar, *about_text) if slots else None)
    if not text and not tokens:
        raise unclear(*about_text)
    columns = Columns(None if text == tokens else text, None if text in marked else tokens, text in marked)
    if not labeled:
        return columns

    columns.slots, columns.tag_names = None if columns.marked else slots, options.tag_names
    columns.split = pick(None, _SPLIT, scalar, "the split", "one such column")
    others = [name for name in scalar if name not in (text, tokens, slots, columns.split, *_OWN_FIELDS)]
    about_intent = ("the intent", "--intent-column NAME, or --intent-column none")
    columns.intent = pick(options.intent_column, _INTENT, others, *about_intent)
    candidates = [name for name in cells if plain_name(name) in _INTENT[0]] or others
    if not (columns.intent or options.intent_column) and any(
        cells[name] and not _BOOKKEEPING.fullmatch(name.lower()) and plain_name(name) not in " ".join(_TEXT).split()
        for name in candidates
    ):
        raise unclear(*about_intent)
    return columns


def add_table(corpus: Corpus, rows: Rows, source: object, typed_by_hand: bool = False) -> None:
    """Add a table's rows. In one typed by hand, a missing intent is a mistake, such as a merged cell."""
    located = list(rows)
    if not located:
        return
    columns = find_columns([row for _, row in located], corpus.options, source)
    first = len(corpus.examples)
    for where, cells in located:
        split = cells.get(columns.split or "\0")
        corpus.add(columns.row(cells, where), where, str(split) if split else None)
    bare = [example.where for example in corpus.examples[first:] if example.record["intent"] is None]
    if typed_by_hand and 0 < len(bare) < len(located):
        raise SLUError(
            f"{bare[0]}: the column {columns.intent!r} is empty. Give each row its intent, or remove the row."
        )
    used = {columns.text, columns.tokens, columns.slots, columns.intent, columns.split, *_OWN_FIELDS}
    if unused := [
        name for name in dict.fromkeys(name for _, row in located for name in row) if name and name not in used
    ]:
        corpus.note(source, f"columns not used: {', '.join(unused)}")


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list) or (isinstance(cell, str) and isinstance(_literal(cell), list))


def _literal(cell: str) -> Any:
    """Read a list that pandas or `json` wrote into a cell."""
    try:
        return ast.literal_eval(cell.strip()) if _LIST.fullmatch(cell.strip()) else None
    except (ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
        return None


def _items(cell: Any, where: str) -> list[Any]:
    if isinstance(cell, str):
        literal = _literal(cell)
        return literal if isinstance(literal, list) else cell.split()
    if not isinstance(cell, list | None):
        raise SLUError(f'{where}: expected a list of tags or of {{"slot", "start", "end"}}, found {cell!r:.60}.')
    return cell or []


def _holds_slots(cells: Sequence[Any]) -> bool:
    items = [item for cell in cells[:50] if isinstance(cell, str | list) for item in _items(cell, "")]
    return bool(items) and all(
        "start" in item if isinstance(item, Mapping) else isinstance(item, str) and TAG.fullmatch(item)
        for item in items
    )


def _span(span: Row, text: str) -> Row:
    """Accept the names that Rasa and annotation tools give to a span's label."""
    if "slot" in span or not all(type(span.get(edge)) is int for edge in ("start", "end")):
        return span
    entity = {"entity": span.get("label") or span.get("type"), **span}
    return {"start": span["start"], "end": span["end"], **markup.rasa_labels(entity, text[span["start"] : span["end"]])}
