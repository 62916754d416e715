"""The systems of Lan, Zhu and Yu (2018). All have the same word features, decoder and tagging steps."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hf_slu.core.record import Record
from hf_slu.models.modeling import Phase
from hf_slu.models.shared_private import LANGUAGE_MODEL, SharedPrivateModel
from hf_slu.teaching.pseudo_labels import label

from .runner import Job, Learner

_NO_RIVAL = {"discriminator": None}
STM = _NO_RIVAL | {"shared_space": False, "lm_directions": 0}
MTL_E = _NO_RIVAL | {"shared_space": False}
_LEARNING_RATE = 5e-3


def train_system(job: Job, config: dict[str, Any]) -> Learner:
    learner = job.new_recurrent_learner(SharedPrivateModel, config, log_words=config.get("lm_directions") != 0)
    fit_tagger(job, learner)
    return learner


def lm_embeddings(job: Job) -> Learner:
    """STM+LM_e: train a language model, then start the tagger from its embeddings."""
    learner = job.new_recurrent_learner(SharedPrivateModel, MTL_E, log_words=True)
    texts = [row["text"] for row in job.rows] + job.logs
    rows: list[Record] = [{"text": text, "intent": None, "slots": [], "synthetic": True} for text in texts]
    arguments: dict[str, Any] = {"learning_rate": _LEARNING_RATE, "per_device_train_batch_size": 64}
    job.fit(learner, "Language model", _steps(job), rows, [Phase(LANGUAGE_MODEL)], **arguments)
    fit_tagger(job, learner, phases=learner.model.phases()[:1])
    return learner


def pseudo(job: Job) -> Learner:
    """PSEUDO: train, label all the logs, and train afresh on both."""
    teacher = train_system(job, STM)
    if not job.logs:
        return teacher
    student = job.new_recurrent_learner(SharedPrivateModel, STM, log_words=True)
    fit_tagger(job, student, job.rows + label(teacher, job.read(teacher, job.logs, "Labeling logs")))
    return student


def _steps(job: Job) -> int:
    """Enough for the tagger to see the rows 16 times, and for a language model to see the logs 10 times."""
    rows, lines = len(job.rows), len(job.logs)
    return max(min(rows // 2, 6000), min(lines // 6, 2000), 1000 if rows > 500 else 500)


def fit_tagger(
    job: Job,
    learner: Learner,
    rows: Sequence[Record] | None = None,
    phases: Sequence[Phase] | None = None,
    calibrate: bool = True,
) -> None:
    job.fit(
        learner,
        "Training",
        _steps(job),
        rows,
        phases,
        select=True,
        calibrate=calibrate,
        learning_rate=_LEARNING_RATE,
        per_device_train_batch_size=32 if len(rows or job.rows) > 500 else 16,
        per_device_text_batch_size=64 if job.logs else 32,
    )


def _system(**config: Any) -> partial[Learner]:
    return partial(train_system, config=config)


RECIPES: dict[str, Callable[[Job], Learner]] = {
    "adversarial": _system(),
    "adversarial-sentence": _system(discriminator="sentence"),
    "adversarial-no-lm-space": _system(lm_space=False),
    "adversarial-random-labels": _system(random_task_labels=True),
    "shared-private": _system(**_NO_RIVAL),
    "shared-embeddings": _system(**MTL_E),
    "shared-hidden": _system(**_NO_RIVAL, tagger_space=False, lm_space=False),
    "lm-embeddings": lm_embeddings,
    "pseudo": pseudo,
    "bilstm": _system(**STM),
}
