"""Work out which column of a table is which: from the options, then from what it holds, then from its name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Confidences, TrainingMarks
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.notation import markup

from .cells import as_list, hold_spans, hold_tags, items

Row = Mapping[str, Any]

# Each tier outranks the next. Two columns of one tier are a tie, which the user must break.
_TEXT = (
    "annotutt answerannotation annotatedtext annotatedutterance",
    "text utterance utt sentence",
    "query input message phrase trainingphrase example question transcript transcription seqin usersays "
    "utterances texts sentences examples phrases",
)
_TOKENS = ("tokens words",)
_INTENT = ("intent", "intentname intentlabel intents labeltext", "label category class labels target")
_SPANS = ("slots entities spans",)
_TAGS = ("tags slottags slotlabels nertags biotags bio iob seqout ner",)
_SPLIT = ("split partition",)
_BOOKKEEPING = re.compile(r"|id|.*[ _.]id|index|idx|no|nr|number|row|#|unnamed.*|locale|lang|language|notes?|comments?")
OWN_FIELDS = {*TrainingMarks.__annotations__, *Confidences.__annotations__}


@dataclass
class Columns:
    """The name of each part's column, or None. `marked` holds the text with its slots as markup."""

    text: str | None = None
    marked: str | None = None
    tokens: str | None = None
    spans: str | None = None
    tags: str | None = None
    intent: str | None = None
    split: str | None = None


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def usual_names(options: ReadOptions) -> set[str]:
    """Return the names by which a header is recognized."""
    given = (options.text_column, options.intent_column, options.slots_column)
    return {*" ".join(_TEXT + _TOKENS + _INTENT + _SPANS + _TAGS).split(), *(plain_name(one) for one in given if one)}


class ColumnFinder:
    def __init__(self, rows: Sequence[Row], options: ReadOptions, source: object) -> None:
        self.rows, self.options, self.source = rows, options, source
        self.filled: dict[str, list[Any]] = {}
        for row in rows:
            for name, cell in row.items():
                self.filled.setdefault(name, []).extend([] if cell in (None, "", []) else [cell])
        self.lists = [
            name for name, cells in self.filled.items() if cells and all(as_list(one) is not None for one in cells)
        ]
        self.scalars = [name for name in self.filled if name not in self.lists]

    def labeled(self) -> Columns:
        columns = Columns(split=self._by_name(_SPLIT, self.scalars, "split"))
        slots = self._slots()
        cells = self.filled[slots] if slots else []
        if any(isinstance(item, Mapping) for cell in cells[:50] for item in items(cell)) or not cells:
            columns.spans = slots
        else:
            columns.tags = slots
        # Where slots are given apart, brackets in the text are text.
        apart = self.options.slots_column or (slots and any(row.get(slots) not in (None, "") for row in self.rows))
        self._find_text(columns, with_markup=not apart)
        columns.intent = self._intent(columns)
        return columns

    def unlabeled(self) -> Columns:
        """Brackets are markup only in a table that has intents and no other slots."""
        names = {plain_name(name) for name in self.filled}
        columns = Columns()
        self._find_text(columns, with_markup=_INTENT[0] in names and names.isdisjoint(" ".join(_SPANS + _TAGS).split()))
        return columns

    def _slots(self) -> str | None:
        if self.options.slots_column:
            return self._given(self.options.slots_column, "slots")
        holding = [name for name, cells in self.filled.items() if hold_spans(cells) or hold_tags(cells)]
        if len(holding) == 1:
            return holding[0]
        named = self._by_name(_SPANS + _TAGS, holding or self.filled, "slots")
        if holding and not named:
            raise self._unclear("slots")
        return named

    def _find_text(self, columns: Columns, with_markup: bool) -> None:
        given = self.options.text_column and self._given(self.options.text_column, "text")
        if given in self.lists:
            columns.tokens = given
            return
        among = [given] if given else [name for name in self.scalars if not _BOOKKEEPING.fullmatch(name.lower())]
        marked = [
            name for name in among if with_markup and any(markup.ANY.search(str(one)) for one in self.filled[name])
        ]
        columns.marked = marked[0] if len(marked) == 1 else self._by_name(_TEXT, marked, "text")
        if marked and not columns.marked:
            raise self._unclear("text")
        if columns.marked:
            if not given and plain_name(columns.marked) not in " ".join(_TEXT[:2]).split():
                columns.text = self._plain_twin(columns.marked, among)
            return
        columns.text = given or self._by_name(_TEXT, among, "text")
        columns.tokens = self._by_name(_TOKENS + _TEXT, self.lists, "text") or self._by_name(_TOKENS, among, "text")
        if not columns.text and not columns.tokens:
            raise self._unclear("text")

    def _plain_twin(self, marked: str, among: Sequence[str]) -> str | None:
        """Beside a column named as the text, the markup must be of that text, and not of a reply, say."""
        plain = self._by_name(_TEXT, [name for name in among if name != marked], "text")
        if plain:
            pairs = [
                [set(re.findall(r"\w+", str(row.get(name) or "").lower())) for name in (plain, marked)]
                for row in self.rows
            ]
            if sum(2 * len(one & other) - len(one) for one, other in pairs if other) < 0:
                raise self._unclear("text")
        return plain

    def _intent(self, columns: Columns) -> str | None:
        if self.options.intent_column:
            return self._given(self.options.intent_column, "intent")
        others = [name for name in self.scalars if name not in (*vars(columns).values(), *OWN_FIELDS)]
        if named := self._by_name(_INTENT, others, "intent"):
            return named
        for name in others + [name for name in self.lists if plain_name(name) in ("intent", "intents")]:
            is_text = plain_name(name) in " ".join(_TEXT).split()
            if self.filled[name] and not is_text and not _BOOKKEEPING.fullmatch(name.lower()):
                raise self._unclear("intent")
        return None

    def _given(self, given: str, part: str) -> str | None:
        found = (
            [given] if given in self.filled else [name for name in self.filled if plain_name(name) == plain_name(given)]
        )
        if not found and given.lower() == "none" and part != "text":
            return None
        if len(found) != 1:
            raise self._unclear(part, f", as none is named {given!r}")
        return found[0]

    def _by_name(self, tiers: Sequence[str], among: Iterable[str], part: str) -> str | None:
        for tier in tiers:
            if found := [name for name in among if plain_name(name) in tier.split()]:
                if len(found) > 1:
                    raise self._unclear(part)
                return found[0]
        return None

    def _unclear(self, part: str, reason: str = "") -> SLUError:
        cures = {"text": "Use --text-column.", "split": "Keep one."}
        cure = cures.get(part, f"Use --{part}-column NAME, or --{part}-column none.")
        names = ", ".join(f"{name!r:.40}" for name in self.filled)
        return SLUError(
            f"{self.source}: cannot tell which column holds the {part}{reason}. The columns are {names}. {cure}"
        )
