"""Several requests in one utterance: where to cut it, and how the parts' records become one.

A model tags each word as going on with a request, opening a further one, or standing between two.
Each part is then parsed as if it had come alone, so it is understood as well as a single request is.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hf_slu.core.nesting import moved, requests
from hf_slu.core.record import RankedIntent, Record
from hf_slu.text.features import Utterance
from hf_slu.text.words import Span, is_unspaced

from .bio import IGNORED, words_within

GOING_ON, OPENING, BETWEEN = CUT_TAGS = range(3)

_SEPARATORS = ",;，；、"
_BOLDNESS = np.array([0, 1, 1], np.float32)  # a false cut can still be undone, and a missed one cannot
_LEAST_SCOPE = 0.1  # of each part; below it, what was cut off is more likely a remark or the rest of a value
_LEAST_CONFIDENCE = 0.8  # of parts that no word links; a sentence that only sets the scene seldom has a clear intent


def cut_targets(rows: Sequence[Record], utterances: Sequence[Utterance]) -> np.ndarray:
    """Return `[rows, words]`."""
    tags = np.full((len(rows), max(1, *(len(utterance.spans) for utterance in utterances))), IGNORED)
    for own, row, utterance in zip(tags, rows, utterances, strict=True):
        own[: len(utterance.spans)] = GOING_ON
        parts = [words for one in requests(row) if (words := words_within(utterance.spans, one["start"], one["end"]))]
        for earlier, later in pairwise(parts):
            own[earlier.stop : later.start], own[later.start] = BETWEEN, OPENING
    return tags


def find_parts(utterances: Sequence[Utterance], logits: np.ndarray) -> dict[int, list[Span]]:
    """Return the spans of the requests, for each row that seems to have several."""
    tags, found = (logits + _BOLDNESS).argmax(2), {}
    for at in tags.any(1).nonzero()[0].tolist() if tags.any() else ():
        text, words = utterances[at].text, utterances[at].spans
        parts: list[list[int]] = []
        for position, tag in enumerate(tags[at, : len(words)].tolist()):
            follows = bool(parts) and parts[-1][1] == position - 1
            has_just_opened = follows and parts[-1][0] == position - 1 > 0 and tag == OPENING
            if follows and (tag == GOING_ON or has_just_opened or _is_within_word(text, words[position][0])):
                parts[-1][1] = position
            elif tag != BETWEEN:
                parts.append([position, position])
        if len(parts) > 1:
            found[at] = [_with_attached_marks(text, words, first, last) for first, last in parts]
    return found


def _is_within_word(text: str, position: int) -> bool:
    """As in "16th", which a model reads as two."""
    return text[position - 1 : position + 1].isalnum() and not is_unspaced(text[position])


def _with_attached_marks(text: str, words: Sequence[Span], first: int, last: int) -> Span:
    """The model is not shown every mark, such as a closing quote, but the part's own slots may need it."""
    start, end = words[first][0], words[last][1]
    before = text[words[first - 1][1] if first else 0 : start]
    after = text[end : words[last + 1][0] if last + 1 < len(words) else len(text)]
    if not first or " " in before:
        start -= len(before.rpartition(" ")[2].lstrip())
    return start, end + len(after.partition(" ")[0].rstrip().rstrip(_SEPARATORS))


def without_false_cuts(text: str, spans: Sequence[Span], parts: Sequence[Record]) -> list[Span]:
    """Join the neighbors that turn out to be one request."""
    kept = [spans[0]]
    for at in range(1, len(spans)):
        earlier, later = parts[at - 1], parts[at]
        is_linked = bool(text[spans[at - 1][1] : spans[at][0]].strip())
        repeats_a_slot = not {one["slot"] for one in earlier["slots"]}.isdisjoint(one["slot"] for one in later["slots"])
        goes_on = earlier["intent"] == later["intent"] and not (is_linked or repeats_a_slot)
        is_no_request = later["scope_score"] < _LEAST_SCOPE or (at == 1 and earlier["scope_score"] < _LEAST_SCOPE)
        is_background = not is_linked and min(earlier["confidence"], later["confidence"]) < _LEAST_CONFIDENCE
        kept.append((kept.pop()[0], spans[at][1]) if goes_on or is_no_request or is_background else spans[at])
    return kept


def joined(
    text: str, ranking: Sequence[RankedIntent], spans: Sequence[Span], parts: Sequence[Record], scope_threshold: float
) -> Record:
    """Return one record of all the requests. The main intent is the one highest in the whole text's `ranking`."""
    scope_score = max(part["scope_score"] for part in parts)
    shares = {one["intent"]: one["confidence"] for one in ranking}
    main = max(parts, key=lambda part: shares.get(part["intent"] or "", 0))
    placed = list(zip(parts, spans, strict=True))
    record: Record = {
        **main,
        "text": text,
        "intents": [moved(one, start) for part, (start, _) in placed for one in part["intents"]],
        "slots": [moved(slot, start) for part, (start, _) in placed for slot in part["slots"]],
        "in_scope": scope_score >= scope_threshold,
        "scope_score": scope_score,
    }
    if "calls" in main:
        record["calls"] = [call for part in parts for call in part["calls"]]
    return record
