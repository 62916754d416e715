"""Run a model over texts during training, with the work shared among the processes."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from accelerate.utils import gather_object

from hf_slu.core.record import Record
from hf_slu.models.batch import Batch
from hf_slu.parsing.parser import batches_by_size
from hf_slu.text.features import Featurizer, Utterance

from .hardware import processes
from .progress import progress_bar

Result = TypeVar("Result")


class Reading(NamedTuple):
    """What a model made of one text, before any decoding."""

    utterance: Utterance
    tag_scores: np.ndarray
    intent_scores: np.ndarray
    vector: np.ndarray


def read(model: Any, featurizer: Featurizer, texts: Sequence[str], description: str | None = None) -> list[Reading]:
    """Score the texts. One that is empty or too long for the model is left out."""

    @torch.inference_mode()
    def score(own: Iterable[str]) -> Iterator[Reading]:
        rows = list(map(featurizer.read, own))
        for chosen in batches_by_size(rows, model.batch_words):
            batch = [rows[index] for index in chosen]
            scored = model.scores(Batch.of(featurizer.batch(batch), model.device))
            for row, tags, *rest in zip(batch, *(part.float().numpy(force=True) for part in scored), strict=True):
                yield Reading(row, tags[: len(row.spans)], *rest)

    with _evaluating(model):
        readings = _shared(score, featurizer, texts, description)
    return sorted(readings, key=lambda reading: reading.utterance.text)


def parse(model: Any, featurizer: Featurizer, texts: Sequence[str], description: str | None = None) -> list[Record]:
    """As `read`, but return the records that the model's users would get."""
    with _evaluating(model):
        records = _shared(model.parser(featurizer), featurizer, texts, description)
    return sorted(records, key=lambda record: record["text"])


def _shared(
    work: Callable[[Iterator[str]], Iterable[Result]],
    featurizer: Featurizer,
    texts: Sequence[str],
    description: str | None,
) -> list[Result]:
    """Give each process its share of the texts, and all of them every result."""
    state = processes()
    own = list(filter(featurizer.can_read, texts[state.process_index :: state.num_processes]))
    results = []
    with progress_bar(description or "", len(own), "line", bool(description) and state.is_main_process) as bar:
        for result in work(iter(own)):
            results.append(result)
            bar.update()
    return gather_object(results)


@contextlib.contextmanager
def _evaluating(model: Any) -> Iterator[None]:
    was_training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(was_training)
