"""From data to a saved model, in one call."""

import errno
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from hf_slu.data.corpus import ReadOptions
from hf_slu.evaluation.scores import score
from hf_slu.models.checkpoints import without_weight_bars
from hf_slu.models.errors import SLUError
from hf_slu.models.modeling import labels_in
from hf_slu.models.pipeline import SLUPipeline

from .intake import take_in
from .job import Job
from .output import Output
from .recipes import choose_recipe


@without_weight_bars()
def train(
    data: Any,
    output: str | Path,
    *,
    unlabeled: Any = None,
    validation: Any = None,
    recipe: str | None = None,
    encoder: str | None = None,
    start_from: str | Path | None = None,
    lexicons: Sequence[str | Path] = (),
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    options: ReadOptions | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = True,
) -> SLUPipeline:
    """Train a model, save it in `output` and return its pipeline.

    Args:
        data: Labeled utterances: anything that `read_records` takes.
        output: A folder that is new or empty, unless `overwrite` is set.
        unlabeled: Logs: anything that `read_texts` takes.
        validation: Labeled rows to score on. They are never trained on.
        recipe: The name of a recipe; by default "accurate".
        encoder: The Hub id or folder of a pretrained encoder; by default one that suits the language.
        start_from: A saved model to fine-tune, in place of a recipe.
        lexicons: Files of slot values and synonyms.
        seed: The same data and seed give the same weights on one CPU machine.
        settings: Overrides for fields of the model's config, of `SLUTrainingArguments` or of the recipe.
        options: How to read the data, where that is not clear from the data.
        resume: Go on with the run in `output` that was cut short.
        overwrite: Replace a model in `output`, once the new one is whole.
        progress: Report on stderr.
    """
    run_recipe = choose_recipe(recipe, encoder, start_from)
    if not 0 <= seed < 2**31:
        raise SLUError(f"The seed must be between 0 and {2**31 - 1}.")
    target = Output(Path(output))
    target.check_free(overwrite, resume)
    intake = take_in(data, unlabeled, validation, lexicons, options or ReadOptions())
    job = Job(
        intake.rows,
        intake.logs,
        intake.validation,
        target.work,
        seed,
        encoder,
        intake.lexicon,
        dict(settings or {}),
        progress,
        intake.origins,
    )
    intents, slot_types = labels_in(job.rows)
    job.say(f"Training on {len(job.rows):,} utterances, with {len(intents)} intents and {len(slot_types)} slots.")
    for remark in intake.remarks:
        job.say(remark)
    run = {
        "data": _fingerprint(job.rows, job.validation, asdict(job.lexicon)),
        "logs": _fingerprint(job.logs),
        "options": _fingerprint(recipe, encoder, start_from, seed, job.settings, job.processes.num_processes),
    }
    try:
        job.on_main_process(lambda: target.begin(run, resume))
        learner = run_recipe(job)
        job.on_main_process(lambda: target.finish(learner))
    except SLUError:
        job.processes.on_main_process(target.drop_if_unused)()
        raise
    except (OSError, RuntimeError, SafetensorError) as error:
        # safetensors and torch report a failed write in their own words.
        if getattr(error, "errno", None) == errno.ENOSPC or any(words in str(error) for words in _FAILED_WRITE):
            raise SLUError(f"Cannot write to {output}: the disk is full. Free some space, and add --resume.") from error
        raise
    predictor = SLUPipeline(model=learner.model, tokenizer=learner.tokenizer, task="slu", device=learner.model.device)
    if job.validation and job.progress:
        scores = score(predictor(job.validation), job.validation)
        job.say("On the validation rows: " + ", ".join(f"{name} {value:.1f}" for name, value in scores.items()))
    job.say(f"Saved the model in {output}")
    return predictor


_FAILED_WRITE = ("No space left on device", "file write failed", "unexpected pos")


def _fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()
