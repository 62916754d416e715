"""Go on training a saved model."""

from pathlib import Path

from hf_slu.models.checkpoints import load_checkpoint
from hf_slu.models.errors import SLUError
from hf_slu.models.modeling import SLUPredictor
from hf_slu.training.job import Job, Learner
from hf_slu.training.rehearsal import rehearsal_rows
from hf_slu.training.trainer import default_steps

_BATCH_SIZE = 16


def fine_tune(job: Job, start_from: str | Path) -> Learner:
    """New intents, slots and words are added. Those that the data lacks are rehearsed, so they are not forgotten."""
    model, tokenizer = load_checkpoint(start_from)
    if not isinstance(model, SLUPredictor):
        raise SLUError(f"{start_from} is a generator, and --from needs a model that predicts.")
    learner = Learner(model.to(job.processes.device), tokenizer)
    tokenizer.featurizer.lexicon.update(job.lexicon)
    rows = job.rows
    if job.settings.get("rehearsal", True) and (rehearsed := rehearsal_rows(job, learner)):
        job.say(f"Rehearsing {len(rehearsed):,} utterances with the model's intents and slots that the data lacks.")
        rows = rows * max(1, len(rehearsed) // (3 * len(rows))) + rehearsed
    steps = default_steps(len(rows), _BATCH_SIZE)
    job.fit(learner, "Fine-tuning", steps, rows, select=True, learning_rate=2e-3, value_swap_rate=0.5)
    return learner
