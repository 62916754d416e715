"""Choose the lines whose labels would teach a model most."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from hf_slu.core.context import as_input, as_turn
from hf_slu.core.errors import SLUError
from hf_slu.core.messages import say
from hf_slu.core.record import Record, SlotType
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.loading import read_corpus
from hf_slu.data.logs import read_logs, sample_logs
from hf_slu.data.record_checks import as_record
from hf_slu.serving.prediction import load
from hf_slu.text.fingerprints import Fingerprints
from hf_slu.text.words import fold, is_punctuation, split_words

MAX_SUGGESTIONS = 5000
_CANDIDATES = 5000  # lines that are parsed, or ten for each suggestion
_UNLABELED_WORD = 0.2  # the doubt about a word that no labeled row has, however sure the model is
_LEFT_AFTER_ONE = 0.35  # of a pattern's worth, once a chosen line has it
_OFF_TOPIC = 0.3  # a line out of scope may show a missing intent, but is more often noise


def suggest(
    model: Any,
    logs: Any,
    count: int,
    *,
    labeled: Any = None,
    options: ReadOptions | None = None,
    device: str | None = None,
) -> list[Record]:
    """Return up to `count` lines of `logs` that are most worth labeling, best first, with the model's guesses.

    Lines that the model was trained on are left out if its folder knows them, and so are those of `labeled`.
    """
    if not 0 < count <= MAX_SUGGESTIONS:
        raise SLUError(f"The number of lines to suggest must be between 1 and {MAX_SUGGESTIONS:,}.")
    parse = load(model, device=device)
    known = Fingerprints(
        model if isinstance(model, str | Path) else getattr(getattr(parse, "model", None), "name_or_path", None)
    )
    if labeled is not None:
        known.add(example.record for example in read_corpus(labeled).examples)
    # Tabs and outer spaces would keep a line from being written as one that can be edited.
    rows = (row for row in map(as_input, read_logs(logs, options, say)) if not known.has_row(row))
    lines = (as_turn({**row, "text": " ".join(row["text"].split())}) for row in rows)
    candidates = sample_logs(lines, max(_CANDIDATES, 10 * count))
    return most_useful(parse(list(filter(parse.parser.featurizer.can_read, candidates))), count, known)


def most_useful(records: Sequence[Record], count: int, labeled: Fingerprints) -> list[Record]:
    """Greedily cover the patterns that the model doubts, each weighted by all its doubt across the logs.

    So a phrasing that is often uncertain beats one odd line, and no phrasing is chosen twice over.
    """
    doubts = [_doubts(record, labeled) for record in records]
    worth: dict[Hashable, float] = defaultdict(float)
    for own in doubts:
        for pattern, doubt in own.items():
            worth[pattern] += doubt
    covered: Counter[Hashable] = Counter()

    def gain(line: int) -> float:
        # The geometric mean of the doubt here and everywhere: the line itself must have something to correct.
        gains = (math.sqrt(doubt * worth[one]) * _LEFT_AFTER_ONE ** covered[one] for one, doubt in doubts[line].items())
        return sum(gains) * (1 if records[line]["in_scope"] else _OFF_TOPIC)

    queue = sorted((-gain(line), line) for line in range(len(records)))
    chosen: list[Record] = []
    while queue and len(chosen) < count:
        _, line = heapq.heappop(queue)
        if queue and (entry := (-gain(line), line)) > queue[0]:  # gains only fall, so the others' are upper bounds
            heapq.heappush(queue, entry)
        else:
            chosen.append(_editable(records[line]))
            covered.update(list(doubts[line]))
    return chosen


def _editable(prediction: Record) -> Record:
    """Leave out what follows from the spans, as it would go stale when they are corrected."""
    row = as_record({**prediction, "calls": None}, "suggestion")
    for slot in row["slots"]:
        if not isinstance(slot.get("resolved"), bool):  # which the words alone may not give
            slot.pop("resolved", None)
        if slot.get("canonical") == slot["value"]:
            del slot["canonical"]
    return row


def _doubts(record: Record, labeled: Fingerprints) -> dict[Hashable, float]:
    """Return how unsure the model is of each pattern in a line: its words, and what stands around its slots."""
    text, intent = record["text"], record["intent"]
    doubts: dict[Hashable, float] = {}
    frame: list[tuple[Hashable, float]] = [("", 0.0)]
    intent_doubt = max((1 - one["confidence"] for one in record["intents"]), default=0)
    words = [(start, fold(text[start:end])) for start, end in split_words(text) if not is_punctuation(text[start])]
    for start, word in words:
        slot = next((slot for slot in reversed(record["slots"]) if slot["start"] <= start < slot["end"]), None)
        doubt = 1 - slot["confidence"] if slot else 0
        is_new = bool(labeled.words) and not labeled.has_word(word)
        # A new word in a value is most often just another name.
        doubts["word", word] = (doubt / 3 + _UNLABELED_WORD * is_new / 4) if slot else _UNLABELED_WORD * is_new
        doubts["intent", intent, word] = intent_doubt / len(words)
        if slot is None or start == slot["start"]:
            frame.append((SlotType.of(slot) if slot else word, doubt))
    for (left, left_doubt), (right, right_doubt) in pairwise([*frame, ("", 0.0)]):
        doubts["pair", left, right] = (left_doubt + right_doubt) / 2
    return doubts
