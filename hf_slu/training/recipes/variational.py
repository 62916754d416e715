"""The predictors of Gao et al.: SDVAE-SLU, and the systems it is compared with. All start from pretrained vectors."""

from functools import partial
from typing import Any

from hf_slu.models.attention import AttEDModel, SlotGatedModel
from hf_slu.models.sdvae import SDVAEModel
from hf_slu.training.encoders import choose_encoder
from hf_slu.training.job import Job, Learner

from .shared_private import fit_tagger


def train_system(job: Job, model_class: Any, config: dict[str, Any]) -> Learner:
    vectors = None
    if "word_vectors" not in job.settings.values:
        vectors = job.encoder or choose_encoder([row["text"] for row in job.rows], job.has_slots)
    learner = job.new_recurrent_learner(model_class, config, model_class is SDVAEModel, vectors)
    fit_tagger(job, learner)
    return learner


RECIPES = {
    "sdvae": partial(train_system, model_class=SDVAEModel, config={}),
    "srnn": partial(train_system, model_class=SDVAEModel, config={"latent": None}),
    "atted": partial(train_system, model_class=AttEDModel, config={}),
    "slot-gated": partial(train_system, model_class=SlotGatedModel, config={}),
}
