"""Label logs with a model, and keep the lines it is surest of."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from accelerate.utils import gather_object
from torch import Tensor

from hf_slu.models.batch import Batch
from hf_slu.models.errors import TooLongError
from hf_slu.models.features import Utterance
from hf_slu.models.parsing import batches_by_size
from hf_slu.models.schema import Record
from hf_slu.models.tagging import tags_to_slots

from .job import Job, Learner
from .progress import progress_bar

_NEIGHBORS = 6
_SHARPNESS = 3.0  # how much more a near neighbor counts than a far one
_SPREADS = 8


class Reading(NamedTuple):
    """What a model made of one text, before any decoding."""

    utterance: Utterance
    tag_scores: np.ndarray
    intent_scores: np.ndarray
    vector: np.ndarray


def read(job: Job, learner: Learner, texts: Sequence[str], description: str | None = None) -> list[Reading]:
    """Score the texts, shared among the processes. One that is empty or too long for the model is left out."""
    model, featurizer = learner.model.eval(), learner.tokenizer.featurizer
    rows = []
    for text in texts[job.processes.process_index :: job.processes.num_processes]:
        try:
            rows += [row] if (row := featurizer.read(text)).spans else []
        except TooLongError:
            continue
    readings = []
    with progress_bar(description or "", len(rows), "line", job.progress and bool(description)) as bar:
        for chosen in batches_by_size(rows, model.batch_words):
            batch = [rows[index] for index in chosen]
            with torch.inference_mode():
                scored = model.scores(Batch.of(featurizer.batch(batch), model.device))
            scores = [part.float().numpy(force=True) for part in scored]
            readings += [Reading(row, *parts) for row, *parts in zip(batch, *scores, strict=True)]
            bar.update(len(batch))
    return sorted(gather_object(readings), key=lambda reading: reading.utterance.text)


@torch.inference_mode()
def label(
    job: Job, learner: Learner, texts: Sequence[str], description: str = "Labeling logs", anchors: Sequence[Record] = ()
) -> list[Record]:
    """Return synthetic records. `confidence` is the intent's times that of the least sure tag, be it O.

    Given labeled `anchors`, each line's intent is first pooled with those of its neighbors.
    """
    model, decoder = learner.model, learner.model.record_decoder()
    readings = read(job, learner, texts, description)
    if not readings:
        return []
    intents = torch.as_tensor(np.stack([reading.intent_scores for reading in readings])).softmax(1)
    if known := {row["text"]: decoder.intents.index(row["intent"]) for row in anchors if row["intent"]}:
        fixed = read(job, learner, list(known))
        certain = torch.eye(len(decoder.intents))[[known[reading.utterance.text] for reading in fixed]]
        vectors = torch.as_tensor(np.stack([reading.vector for reading in readings + fixed]))
        intents = pool_with_neighbors(vectors, intents, certain)
    penalties = model.tag_penalties(intents.to(model.device)).numpy(force=True)
    records: list[Record] = []
    by_length = sorted(range(len(readings)), key=lambda index: len(readings[index].utterance.spans))
    for length, members in groupby(by_length, key=lambda index: len(readings[index].utterance.spans)):
        group = list(members)
        scores = np.stack([readings[index].tag_scores[:length] for index in group]) + penalties[group]
        lengths = np.full(len(group), length)
        paths = decoder.tags(scores, lengths)
        least_sure = decoder.lattice.path_probabilities(scores, lengths, paths)[0].min(1)
        for index, path, sureness in zip(group, paths.tolist(), least_sure.tolist(), strict=True):
            row, shares = readings[index].utterance, intents[index]
            records.append(
                {
                    "text": row.text,
                    "intent": decoder.intents[int(shares.argmax())] if decoder.intents else None,
                    "slots": tags_to_slots(row.text, row.spans, path, decoder.slot_types),
                    "confidence": sureness * (float(shares.max()) if decoder.intents else 1),
                    "synthetic": True,
                }
            )
    return records


def pool_with_neighbors(vectors: Tensor, guessed: Tensor, certain: Tensor) -> Tensor:
    """Spread intent probabilities over the graph of nearest utterances. `vectors` has the guessed rows first."""
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0), dim=1)
    # Few lines for each intent make fewer neighbors trustworthy.
    count = min(_NEIGHBORS, len(vectors) // (2 * guessed.shape[1]))
    nearest = [(part @ vectors.T).topk(count + 1) for part in vectors[: len(guessed)].split(1024)]
    weights = (_SHARPNESS * torch.cat([part.values for part in nearest])).softmax(1)[..., None]
    neighbors, pooled = torch.cat([part.indices for part in nearest])[:, 1:], guessed
    for _ in range(_SPREADS):
        pooled = weights[:, 0] * guessed + (weights[:, 1:] * torch.cat([pooled, certain])[neighbors]).sum(1)
    return pooled


def surest(records: Sequence[Record], share: float) -> list[Record]:
    """Keep `share` of the lines of each intent and number of slots, so that easy kinds do not crowd out hard ones."""
    groups = defaultdict(list)
    for record in sorted(records, key=lambda record: -record["confidence"]):
        groups[record["intent"], len(record["slots"])].append(record)
    return [record for group in groups.values() for record in group[: math.floor(share * len(group) + 0.5)]]
