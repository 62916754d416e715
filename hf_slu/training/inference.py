"""Run a model over texts during training, with the work shared among the processes."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from accelerate.utils import gather_object
from torch import Tensor

from hf_slu.core.context import as_input, as_turn
from hf_slu.core.errors import TooLongError
from hf_slu.core.record import Record
from hf_slu.models.batch import Batch
from hf_slu.models.heads import Scores
from hf_slu.models.loading import Checkpoint
from hf_slu.parsing.parser import batches_by_size
from hf_slu.parsing.requests import find_parts
from hf_slu.text.features import Utterance

from .hardware import processes
from .progress import progress_bar

_LIKENESS_ROWS = 256


class RawScores(NamedTuple):
    """What a model made of one text, before any decoding."""

    utterance: Utterance
    tag_scores: np.ndarray
    intent_scores: np.ndarray
    vector: np.ndarray
    seems_several: bool = False


def score_texts(
    checkpoint: Checkpoint,
    texts: Sequence[str],
    description: str | None = None,
    scorer: Callable[[Batch], Scores] | None = None,
) -> list[RawScores]:
    """Return the scores in the order of the sorted texts. One that is empty or too long for the model is left out.

    `scorer` is a part of the model to run in place of the whole.
    """

    def split(rows: list[Utterance], scores: Scores) -> Iterator[RawScores]:
        parts = (part.float().numpy(force=True) for part in (scores.tags, scores.intents, scores.utterances))
        cut = {} if scores.cuts is None else find_parts(rows, scores.cuts.float().numpy(force=True))
        for at, (row, tags, intents, vector) in enumerate(zip(rows, *parts, strict=True)):
            yield RawScores(row, tags[: len(row.spans)], intents, vector, at in cut)

    def score(rows: list[Utterance]) -> Iterator[RawScores]:
        batch = Batch.of(checkpoint.featurizer.batch(rows), checkpoint.model.device)
        return split(rows, (scorer or checkpoint.model.scores)(batch))

    return sorted(_run(checkpoint, texts, score, description), key=lambda scored: _order(scored.utterance.turn))


def parse_texts(checkpoint: Checkpoint, texts: Sequence[str], description: str | None = None) -> list[Record]:
    """As `score_texts`, but return the records that the model's users would get."""
    with _evaluating(checkpoint.model):
        records = _run(checkpoint, texts, checkpoint.model.parser(checkpoint.featurizer).parse, description)
    return sorted(records, key=lambda record: _order(as_turn(record)))


def _order(text: str) -> tuple[str, str]:
    return text, str(as_input(text))


@torch.inference_mode()
def decode_scores(checkpoint: Checkpoint, scored: Sequence[RawScores]) -> tuple[list[Record], np.ndarray]:
    """Return the records for scores that are already there, and the logits behind their intents."""
    model, decoder = checkpoint.model, checkpoint.model.record_decoder(checkpoint.featurizer)
    records, intent_logits = [], []
    for utterance, *parts, _ in scored:
        tag_scores, intent_scores, vector = (torch.as_tensor(part, device=model.device)[None] for part in parts)
        scores = Scores(tag_scores, intent_scores, vector)
        batch = Batch.of(checkpoint.featurizer.batch([utterance]), model.device)
        tags, intents, closeness = (part.numpy(force=True) for part in model.decoder_inputs(scores, batch))
        records += decoder.records([utterance], tags, intents, closeness)
        intent_logits.append(intents[0])
    return records, np.array(intent_logits)


def likeness(checkpoint: Checkpoint, scored: Sequence[RawScores]) -> Tensor:
    """Return `[texts, intents]` by the intents' profiles as they are now, without running the model again."""
    trust = checkpoint.model.trust
    parts = [trust.directions.new_zeros(0, len(trust.directions))]
    for start in range(0, len(scored), _LIKENESS_ROWS):
        utterances, _, _, vectors, _ = zip(*scored[start : start + _LIKENESS_ROWS], strict=True)
        batch = Batch.of(checkpoint.featurizer.batch(utterances), trust.directions.device)
        parts.append(trust(torch.as_tensor(np.stack(vectors), device=trust.directions.device), batch))
    return torch.cat(parts)


def _run[Result](
    checkpoint: Checkpoint,
    texts: Sequence[str],
    work: Callable[[list[Utterance]], Iterable[Result]],
    description: str | None,
) -> list[Result]:
    """Give each process its share of the texts, and all of them every result."""
    model, featurizer, state, rows = checkpoint.model, checkpoint.featurizer, processes(), []
    for text in texts[state.process_index :: state.num_processes]:
        with contextlib.suppress(TooLongError):
            rows.append(featurizer.read(text))
    results: list[Result] = []
    shown = bool(description) and state.is_main_process
    with _evaluating(model), progress_bar(description or "", len(rows), "line", shown) as bar:
        for chosen in batches_by_size(rows, model.batch_words):
            results += work([rows[index] for index in chosen])
            bar.update(len(chosen))
    return gather_object(results)


@contextlib.contextmanager
def _evaluating(model: Any) -> Iterator[None]:
    was_training = model.training
    model.eval()
    try:
        with torch.inference_mode():
            yield
    finally:
        model.train(was_training)
