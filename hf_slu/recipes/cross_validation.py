"""Score a recipe on data that has no test set."""

import tempfile
from dataclasses import replace
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import say
from hf_slu.data.corpus import TRAIN, Corpus, ReadOptions
from hf_slu.data.loading import read_corpus
from hf_slu.data.splitting import folds as make_folds
from hf_slu.data.splitting import refuse_all_synthetic
from hf_slu.evaluation.assessment import Assessment

from .train import train
from .training_data import lines_apart_from, read_unlabeled

MAX_FOLDS = 20


def cross_validate(
    data: Any,
    folds: int = 5,
    *,
    unlabeled: Any = None,
    options: ReadOptions | None = None,
    seed: int = 0,
    progress: bool = True,
    **training: Any,
) -> Assessment:
    """Train `folds` models, and assess each row by the one that never saw it. `training` is passed to `train`."""
    options = options or ReadOptions()
    corpus = read_corpus(data, options)
    examples = {id(example.record): example for example in corpus.choose(TRAIN)}
    if not 2 <= folds <= MAX_FOLDS:
        raise SLUError(f"The number of folds must be between 2 and {MAX_FOLDS}.")
    rows = [example.record for example in examples.values()]
    refuse_all_synthetic(rows, corpus.name)
    splits = make_folds(rows, folds, seed, corpus.template_of)
    if not all(split.held_out for split in splits):
        raise SLUError(f"{corpus.name} has fewer distinct labeled utterances than the {folds} folds.")

    report = say if progress else lambda message: None
    logs = lines_apart_from(read_unlabeled(unlabeled, replace(options, split=None), report), rows)
    predictions = []
    for number, (kept, held_out) in enumerate(splits, 1):
        report(f"Fold {number} of {folds}.")
        part = Corpus(
            corpus.name, corpus.options, [examples[id(row)] for row in kept], corpus.lexicon, declared=corpus.declared
        )
        with tempfile.TemporaryDirectory() as folder:
            parse = train(part, folder, unlabeled=logs or None, seed=seed, progress=progress, **training)
            predictions += parse(held_out)
    return Assessment(predictions, [row for split in splits for row in split.held_out])
