"""A recipe is a function from a job to a trained model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from hf_slu.core.errors import SLUError

from . import shared_private, variational
from .accurate import accurate
from .fast import fast
from .fine_tune import fine_tune
from .runner import Job, Learner

Recipe = Callable[[Job], Learner]

DEFAULT_RECIPE = "accurate"
RECIPES: dict[str, Recipe] = {DEFAULT_RECIPE: accurate, "fast": fast, **shared_private.RECIPES, **variational.RECIPES}


def choose_recipe(
    name: str | None, encoder: str | None, teacher: str | Path | None, start_from: str | Path | None
) -> Recipe:
    if teacher is not None:
        if name != "fast" or encoder or start_from:
            raise SLUError("--teacher goes with --recipe fast, and without --encoder and --from.")
        return partial(fast, teacher=teacher)
    if start_from is not None:
        if name or encoder:
            raise SLUError("--from goes on with the saved model as it is built. Leave out --recipe and --encoder.")
        return partial(fine_tune, start_from=start_from)
    if name is not None and name not in RECIPES:
        raise SLUError(f"There is no recipe {name!r}. Choose from {', '.join(RECIPES)}.")
    if encoder and name in shared_private.RECIPES:
        raise SLUError(
            f"The recipe {name!r} uses no encoder. To give it that one's word vectors, use --set word_vectors=ID."
        )
    return RECIPES[name or DEFAULT_RECIPE]
