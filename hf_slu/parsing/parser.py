"""Text in, records out, around any function that scores a batch."""

import contextlib
import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from hf_slu.core.context import as_turn, with_context
from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record, as_rows, empty_prediction
from hf_slu.text.features import Utterance
from hf_slu.text.words import Span

from .calibration import DEFAULT_SCOPE_THRESHOLD
from .decoder import Decoder
from .requests import find_parts, joined, without_false_cuts

# From a featurizer's arrays to the tags' emissions, the intent logits, each row's closeness to its nearest intent
# and, from a model that finds several requests, the scores of where to cut.
Scorer = Callable[[dict[str, np.ndarray]], Sequence[np.ndarray]]

WINDOW = 2048  # texts held at a time: enough for batches of nearly equal length


class _Cut(NamedTuple):
    """The parts that a row seems to have, and its scores as a batch of one, in case it proves to be one request."""

    spans: list[Span]
    tags: np.ndarray
    intents: np.ndarray
    closeness: np.ndarray


class Parser:
    """Batches texts by length, has them scored, and gives back records in the order of the texts.

    A string gives a record, a list gives a list, and a generator is answered lazily. An item may
    also be a record, or a row of a data set or a DataFrame, with a `text` and perhaps a `context`.
    """

    def __init__(self, scorer: Scorer, decoder: Decoder, batch_words: int, pads: bool = True) -> None:
        self.featurizer = decoder.featurizer
        self.scorer = scorer
        self.decoder = decoder
        self.batch_words = batch_words
        self.pads = pads

    def __call__(self, inputs: Any, scope_threshold: float = DEFAULT_SCOPE_THRESHOLD) -> Any:
        """`in_scope` is true where `scope_score` reaches `scope_threshold`."""
        check_scope_threshold(scope_threshold)
        has_items = isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")  # as a data set of torch has
        if isinstance(inputs, str | Mapping) or not has_items:
            row = self.featurizer.read(_text(inputs))
            return self.parse([row], scope_threshold)[0]
        utterances = map(self.featurizer.read, map(_text, as_rows(inputs)))
        parse_next: Callable[[], list[Record]] = partial(self._parse_window, utterances, scope_threshold)
        if isinstance(inputs, list | tuple):  # then none of the caller's code runs meanwhile
            parse_next = _collector_paused()(parse_next)
        records = (record for window in iter(parse_next, []) for record in window)
        return records if isinstance(inputs, Iterator) else list(records)

    def _parse_window(self, utterances: Iterator[Utterance], scope_threshold: float) -> list[Record]:
        return self.parse(list(islice(utterances, WINDOW)), scope_threshold)

    def parse(self, rows: list[Utterance], scope_threshold: float = DEFAULT_SCOPE_THRESHOLD) -> list[Record]:
        """An utterance of several requests goes through the model twice: whole, and then in parts."""
        records, cuts = self._parse_whole(rows, scope_threshold, finds_cuts=True)
        while cuts:
            texts = [_part(rows[at], *span) for at, cut in cuts.items() for span in cut.spans]
            parsed = iter(self._parse_whole(list(map(self.featurizer.read, texts)), scope_threshold)[0])
            tried, cuts = cuts, {}
            for at, (spans, tags, intents, closeness) in tried.items():
                row, parts = rows[at], list(islice(parsed, len(spans)))
                if (kept := without_false_cuts(row.text, spans, parts)) == spans:
                    (ranking,), _ = self.decoder.intents.decode(intents)
                    records[at] = joined(row.text, ranking, spans, parts, scope_threshold)
                elif len(kept) > 1:
                    cuts[at] = tried[at]._replace(spans=kept)
                else:
                    (records[at],) = self.decoder.records([row], tags, intents, closeness, scope_threshold)
        return records

    def _parse_whole(
        self, rows: list[Utterance], scope_threshold: float, finds_cuts: bool = False
    ) -> tuple[list[Record], dict[int, _Cut]]:
        """Return each row's record as one request. One that seems to be several gets an empty record and a cut."""
        records: dict[int, Record] = {}
        cuts: dict[int, _Cut] = {}
        is_single = len(rows) == 1 and rows[0].spans
        for chosen in [[0]] if is_single else batches_by_size(rows, self.batch_words, self.pads):
            batch = [rows[at] for at in chosen]
            tags, intents, closeness, *cut_logits = self.scorer(self.featurizer.batch(batch))
            if finds_cuts and cut_logits and (found := find_parts(batch, *cut_logits)):
                for at, spans in found.items():
                    cuts[chosen[at]] = _Cut(spans, tags[[at]], intents[[at]], closeness[[at]])
                uncut = [at for at in range(len(batch)) if at not in found]
                chosen, batch = [chosen[at] for at in uncut], [batch[at] for at in uncut]
                tags, intents, closeness = tags[uncut], intents[uncut], closeness[uncut]
            if batch:
                parsed = self.decoder.records(batch, tags, intents, closeness, scope_threshold)
                records.update(zip(chosen, parsed, strict=True))
        return [records.get(at) or self.without_words(row.text) for at, row in enumerate(rows)], cuts

    def without_words(self, text: str) -> Record:
        """Return the record of a text that says nothing. It has the same fields as any other of this model."""
        record = empty_prediction(text)
        if self.featurizer.declared:
            record["calls"] = []
        return record


def check_scope_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise SLUError(f"The scope threshold must be between 0 and 1, not {threshold}.")


def batches_by_size(rows: Sequence[Utterance], batch_words: int, pads: bool = True) -> Iterator[list[int]]:
    """Yield the indices of rows of similar size or, without `pads`, of one size. The most words come first.

    Empty rows are left out.
    """
    sizes, lengths = [row.size for row in rows], [len(row.spans) for row in rows]
    order = sorted(filter(lengths.__getitem__, range(len(rows))), key=lengths.__getitem__, reverse=True)
    order.sort(key=sizes.__getitem__, reverse=True)
    for group in [order] if pads else [list(members) for _, members in groupby(order, sizes.__getitem__)]:
        start = 0
        while start < len(group):
            count = max(1, batch_words // sizes[group[start]])
            yield sorted(group[start : start + count], key=lengths.__getitem__, reverse=True)
            start += count


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A window makes many small objects and no cycles. Searching them for some would take a tenth of the time."""
    with contextlib.ExitStack() as stack:
        if gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        yield


def _text(item: Any) -> Any:
    if isinstance(item, str) or not isinstance(item, Mapping):
        return item
    return with_context(item.get("text", item), item.get("context"))


def _part(row: Utterance, start: int, end: int) -> str:
    return as_turn({"text": row.text[start:end], "context": row.context or {}})
