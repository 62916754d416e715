"""Keep a model from forgetting while it is fine-tuned.

In place of old rows that are gone, its language model writes utterances, and it labels them itself.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from hf_slu.core.nesting import intent_names
from hf_slu.core.record import Record, SlotType
from hf_slu.core.schema import Schema
from hf_slu.models.loading import Checkpoint
from hf_slu.models.text_sampling import sample_texts
from hf_slu.text.fingerprints import Fingerprints, identity
from hf_slu.training.conversation import with_requests_apart
from hf_slu.training.inference import parse_texts

_TEXTS, _TEXTS_PER_LABEL, _MOST_TEXTS = 600, 12, 4000
_ROWS_PER_LABEL = 40
_FEWEST_REMINDERS = 50  # a model with fewer rows has most of what it knows from its schema or the logs


def share_at_risk(schema: Schema, learned: Fingerprints, rows: Sequence[Record]) -> float:
    """Return how much of what a model knows the `rows` fail to remind it of, from 0 to 1.

    Rehearsal repeats the model's mistakes too, and so works against the rows that would mend them.
    """
    if not schema.labels <= Schema.of(rows).labels:
        return 1
    returned = {identity(row) for row in rows if learned.has_row(row)}
    return 1 - len(returned) / max(len(learned.utterances), _FEWEST_REMINDERS)


def rehearsal_rows(checkpoint: Checkpoint, seed: int, share: float, description: str | None = None) -> list[Record]:
    """Return the surest utterances for each intent and slot that the model has. `share` scales their number."""
    count = min(_TEXTS + _TEXTS_PER_LABEL * len(checkpoint.model.config.schema.labels), _MOST_TEXTS)
    records = parse_texts(checkpoint, sample_texts(*checkpoint, math.ceil(share * count), seed), description)
    by_label = defaultdict(list)
    for record in sorted(records, key=_sureness, reverse=True):
        for name in {*intent_names(record), *map(SlotType.of, record["slots"])}:
            by_label[name].append(record)
    each = math.ceil(share * _ROWS_PER_LABEL)
    chosen = {record["text"]: record for own in by_label.values() for record in own[:each]}
    return with_requests_apart([{**chosen[text], "synthetic": True} for text in sorted(chosen)])


def _sureness(record: Record) -> float:
    return record["scope_score"] * math.prod(one["confidence"] or 1 for one in (record, *record["slots"]))
