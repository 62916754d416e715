"""The predictors of Gao et al.: SDVAE-SLU, and the systems it is compared with. All start from pretrained vectors."""

from functools import partial
from typing import Any

from hf_slu.models.attention import AttEDModel, SlotGatedModel
from hf_slu.models.encoders import choose_encoder
from hf_slu.models.sdvae import SDVAEModel
from hf_slu.teaching.pseudo_labels import label, mixed, surest
from hf_slu.training.calibrator import Calibrator, unseen_lines

from .runner import Job, Learner
from .shared_private import fit_tagger

_MAX_LINES = 30_000


def train_system(job: Job, model_class: Any, config: dict[str, Any]) -> Learner:
    learner = _new_learner(job, model_class, config)
    fit_tagger(job, learner)
    return learner


def semi_supervised(job: Job, config: dict[str, Any]) -> Learner:
    """Train on the paper's objective, and then on the same with the entropy lowered toward labels that stay fixed."""
    if not (job.settings.get("rounds", 1) and job.logs):
        return train_system(job, SDVAEModel, config)
    learner = _new_learner(job, SDVAEModel, config)
    (kept, held_out), references = job.calibration_rows()
    calibrator = Calibrator(learner.model, learner.tokenizer.featurizer, job.rows, job.logs)
    fit_tagger(job, learner, kept, calibrate=False)
    if held_out:
        job.estimate = calibrator.measure(held_out)
    lines = job.logs[: min(len(job.logs) - len(unseen_lines(job.logs)), _MAX_LINES)]
    guessed = surest(label(learner, job.read(learner, lines, "Labeling logs"), kept))
    fit_tagger(job, learner, mixed(guessed, job.rows), learner.model.phases()[:1], calibrate=False)
    if job.calibrates:
        if not held_out:
            calibrator.measure(references)
        calibrator.finish()
    return learner


def _new_learner(job: Job, model_class: Any, config: dict[str, Any]) -> Learner:
    vectors = None
    if "word_vectors" not in job.settings.values:
        vectors = job.encoder or choose_encoder([row["text"] for row in job.rows], job.has_slots)
    return job.new_recurrent_learner(model_class, config, model_class is SDVAEModel, vectors)


RECIPES = {
    "sdvae": partial(semi_supervised, config={}),
    "srnn": partial(semi_supervised, config={"latent": None}),
    "atted": partial(train_system, model_class=AttEDModel, config={}),
    "slot-gated": partial(train_system, model_class=SlotGatedModel, config={}),
}
