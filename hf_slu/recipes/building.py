"""Make the model that a run starts with, and fit its tokenizer to the data."""

from typing import Any

from transformers import set_seed

from hf_slu.core.errors import SLUError, TooLongError
from hf_slu.core.messages import counted
from hf_slu.core.schema import Schema
from hf_slu.models.loading import Checkpoint
from hf_slu.models.tokenization import SLUTokenizer
from hf_slu.text.features import Featurizer
from hf_slu.text.lexicon_fitting import fit_lexicon
from hf_slu.text.vocabulary import learn_words
from hf_slu.training.value_learning import learn_values

from .runner import Run
from .settings import AUTOMATIC
from .word_vectors import load_word_vectors


def adapt_featurizer(run: Run, featurizer: Featurizer, schema: Schema, reads_logs: bool) -> None:
    """Only a model that will learn from the logs needs their words. `schema` has all the labels that it will know."""
    data = run.data
    featurizer.lexicon.update(data.lexicon)
    if not featurizer.declared:
        featurizer.declared.language = data.declared.language
    featurizer.declared.update(data.declared)
    learn_values(featurizer, data.rows)
    featurizer.lexicon, remarks = fit_lexicon(featurizer.lexicon, data.rows, [one.slot for one in schema.slot_types])
    for remark in remarks:
        run.say(f"{remark[0].upper()}{remark[1:]}.")
    learn_words(featurizer, data.rows, data.logs if reads_logs else [], run.settings.log_words)
    for text, where in data.origins.items():
        try:
            featurizer.read(text)
        except TooLongError as error:
            raise SLUError(f"{where}: {error}") from None
    readable = list(filter(featurizer.can_read, data.logs))
    if left_out := len(data.logs) - len(readable):
        run.say(f"Left out {counted(left_out, 'line')} of logs with no word, or more than the model can read.")
        data.logs = readable


def new_checkpoint(
    run: Run, model_class: Any, config: dict[str, Any], featurizer: Featurizer, schema: Schema, **parts: Any
) -> Checkpoint:
    """Return an untrained model for a featurizer that is already adapted."""
    config = config | run.settings.overrides_of(model_class.config_class) | {"vocab_size": len(featurizer.ids)}
    built = model_class.config_class(**config)
    built.add_labels(schema)
    set_seed(run.seed + run.fits_begun)
    return Checkpoint(model_class(built, **parts).to(run.device), SLUTokenizer(featurizer=featurizer))


def new_recurrent_checkpoint(
    run: Run, model_class: Any, config: dict[str, Any], reads_logs: bool, word_vectors: str | None = None
) -> Checkpoint:
    """Start from the word vectors that the settings name, or else from `word_vectors`."""
    source = word_vectors if run.settings.word_vectors == AUTOMATIC else run.settings.word_vectors
    if source:
        run.say(f"Word vectors from {source}.")
    vectors = load_word_vectors(source, [row["text"] for row in run.data.rows])
    adapt_featurizer(run, vectors.featurizer, run.data.schema, reads_logs)
    vectors.featurizer.add_words(vectors.words or ())
    checkpoint = new_checkpoint(run, model_class, config | vectors.config, vectors.featurizer, run.data.schema)
    vectors.copy_into(checkpoint.model.embeddings)
    return checkpoint
