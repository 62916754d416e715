"""From data to a saved model, in one call."""

import contextlib
import errno
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from hf_slu.core.errors import SLUError
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.logs import LogSample
from hf_slu.evaluation.scores import MAIN_SCORES, score
from hf_slu.hub.cards import Run
from hf_slu.models.loading import without_weight_bars
from hf_slu.models.modeling import labels_in
from hf_slu.models.pipeline import SLUPipeline

from .augmentation import new_rows
from .catalog import DEFAULT_RECIPE, choose_recipe
from .output_folder import Output
from .runner import Job
from .settings import Settings
from .training_data import take_in

# How safetensors and torch report a failed write.
_FAILED_WRITE = ("No space left on device", "file write failed", "unexpected pos")


@without_weight_bars()
def train(
    data: Any,
    output: str | Path,
    *,
    unlabeled: Any = None,
    validation: Any = None,
    out_of_scope: Any = None,
    recipe: str | None = None,
    encoder: str | None = None,
    teacher: str | Path | None = None,
    start_from: str | Path | None = None,
    lexicons: Sequence[str | Path] = (),
    augment: tuple[str, int] | None = None,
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
        out_of_scope: Texts that the model is not for. They become rows of the intent "out_of_scope".
        recipe: The name of a recipe; by default "accurate".
        encoder: The Hub id or folder of a pretrained encoder; by default one that suits the language.
        teacher: For the recipe "fast", a saved model to learn from, in place of training one.
        start_from: A saved model to fine-tune, in place of a recipe.
        lexicons: Files of slot values and synonyms.
        augment: A method of `hf_slu.augment` and a number of rows, which are added to the data.
        seed: The same data and seed give the same weights on one CPU machine.
        settings: Overrides for fields of the model's config, of `SLUTrainingArguments` or of the recipe.
        options: How to read the data, where that is not clear from the data.
        resume: Go on with the run in `output` that was cut short.
        overwrite: Replace a model in `output`, once the new one is whole.
        progress: Report on stderr.
    """
    run_recipe = choose_recipe(recipe, encoder, teacher, start_from)
    target = Output(Path(output))
    target.check_free(overwrite, resume)
    intake = take_in(data, unlabeled, validation, lexicons, options or ReadOptions(), out_of_scope)
    job = Job(
        **vars(intake), folder=target.work, seed=seed, encoder=encoder, settings=Settings(settings), progress=progress
    )
    intents, slot_types = labels_in(job.rows)
    job.say(f"Training on {len(job.rows):,} utterances, with {len(intents)} intents and {len(slot_types)} slots.")
    for remark in intake.remarks:
        job.say(remark)
    fingerprints = {
        "data": _fingerprint(job.rows, job.validation, asdict(job.lexicon)),
        "logs": _fingerprint(job.logs),
        "hardware": _fingerprint(job.has_fast_hardware),
        "options": _fingerprint(
            recipe, encoder, teacher, start_from, seed, augment, settings, job.processes.num_processes
        ),
    }
    run = Run(
        "fine-tuning" if start_from else recipe or DEFAULT_RECIPE, len(job.rows), len(job.logs), len(job.validation)
    )
    with _explaining_failures(job, target):
        job.on_main_process(lambda: target.begin(fingerprints, resume))
        if augment:
            # Variations of the rows that will be held out would give them away.
            sources = job.calibration_rows()[0].kept
            helper = replace(job, rows=sources, logs=LogSample(), folder=job.folder / "augment", settings=Settings())
            job.rows = job.rows + new_rows(helper, *augment)
        model, tokenizer = learner = run_recipe(job)
        predictor = SLUPipeline(model=model, tokenizer=tokenizer, task="slu", device=model.device)
        if job.validation:
            run.scores = score(predictor(job.validation), job.validation)
            job.say(f"On the {len(job.validation):,} validation rows: {_listed(run.scores)}.")
        elif job.estimate:
            job.say(f"Held-out estimate, on {job.estimate.rows} rows: {_listed(job.estimate.scores)}.")
            job.say("The model then learned those rows too, and is usually better. See also cross-validate.")
        job.on_main_process(lambda: target.finish(learner, run, job.rows))
    job.say(f"Saved the model in {output}")
    return predictor


@contextlib.contextmanager
def _explaining_failures(job: Job, target: Output) -> Iterator[None]:
    try:
        yield
    except SLUError:
        if job.processes.is_main_process:
            target.drop_if_unused()
        raise
    except (OSError, RuntimeError, SafetensorError) as error:
        if getattr(error, "errno", None) == errno.ENOSPC or any(words in str(error) for words in _FAILED_WRITE):
            raise SLUError(
                f"Cannot write to {target.folder}: the disk is full. Free some space, and add --resume."
            ) from error
        raise


def _listed(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {scores[name]:.1f}" for name in MAIN_SCORES if name in scores)


def _fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()
