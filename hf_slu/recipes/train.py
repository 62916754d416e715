"""From data to a saved model, in one call."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hf_slu.core.context import as_input
from hf_slu.core.errors import explaining_full_disk
from hf_slu.core.messages import counted
from hf_slu.core.record import own_rows, real_rows
from hf_slu.data.corpus import ReadOptions
from hf_slu.evaluation.scores import MAIN_SCORES, score
from hf_slu.hub.cards import RunSummary
from hf_slu.models.loading import without_weight_bars
from hf_slu.models.pipeline import SLUPipeline
from hf_slu.training.hardware import idle_gpus, on_main_process, processes, use_device

from .augmentation import augmenting
from .catalog import DEFAULT_RECIPE, choose_recipe
from .cold_start import start_from_schema
from .output_folder import OutputFolder
from .runner import Run, run_stages
from .settings import Settings
from .training_data import read_training_data


@without_weight_bars()
def train(
    data: Any,
    output: str | Path,
    *,
    schema: Any = None,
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
    device: str | None = None,
    settings: Mapping[str, Any] | None = None,
    options: ReadOptions | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = True,
) -> SLUPipeline:
    """Train a model, save it in `output` and return its pipeline.

    Args:
        data: Labeled utterances: anything that `read_records` takes. With a schema it may be None.
        output: A folder that is new or empty, unless `overwrite` is set.
        schema: Tools, or intents and slots with their types: anything that `read_schema` takes.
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
        device: "cpu", "cuda" or one such as "cuda:1"; by default a CUDA GPU if there is one.
        settings: Overrides for fields of the model's config, of `SLUTrainingArguments` or of the recipe.
        options: How to read the data, where that is not clear from the data.
        resume: Go on with the run in `output` that was cut short.
        overwrite: Replace a model in `output`, once the new one is whole.
        progress: Report on stderr.
    """
    chosen = choose_recipe(recipe, encoder, teacher, start_from)
    parsed_settings = Settings.parse(settings, chosen.settings, chosen.configs)
    place = use_device(device)
    target = OutputFolder(Path(output))
    target.check_free(overwrite, resume)
    read = read_training_data(
        data,
        options or ReadOptions(),
        lexicons,
        unlabeled,
        validation,
        out_of_scope,
        chosen.is_flat,
        schema,
        start_from or teacher,
    )
    start_from_schema(read, encoder, place)
    run = Run(read, parsed_settings, target.work, place, seed, encoder, progress)
    intents, slots = counted(len(read.schema.intents), "intent"), counted(len(read.schema.slot_names), "slot")
    run.say(f"Training on {counted(len(read.rows), 'utterance')}, with {intents} and {slots}.")
    for remark in filter(None, [*read.remarks, idle_gpus(place)]):
        run.say(remark)
    fingerprints = {
        "data": _fingerprint(read.rows, read.validation, read.lexicon, read.declared),
        "logs": _fingerprint(list(map(as_input, read.logs))),
        "options": _fingerprint(
            recipe, encoder, teacher, start_from, seed, augment, settings, processes().num_processes
        ),
    }
    with explaining_full_disk(output, "add --resume"):
        on_main_process(lambda: target.begin(fingerprints, resume))
        with target.dropped_after_early_mistake():
            run_stages(run, [augmenting(*augment)] if augment else [])
            run_stages(run, chosen.stages(run))
        model, tokenizer = run.checkpoint
        predictor = SLUPipeline(model=model, tokenizer=tokenizer, task="slu", device=model.device)
        summary = _summarize(run, predictor, "fine-tuning" if start_from else recipe or DEFAULT_RECIPE)
        on_main_process(lambda: target.finish(run.checkpoint, summary, read.rows))
    return predictor


def _summarize(run: Run, predictor: SLUPipeline, recipe: str) -> RunSummary:
    data = run.data
    summary = RunSummary(recipe, len(own_rows(data.rows)), len(data.logs), len(data.validation))
    if data.validation:
        summary.scores = score(predictor(data.validation), data.validation)
        run.say(f"On the {counted(len(data.validation), 'validation row')}: {_listed(summary.scores)}.")
    elif run.estimate and 2 * len(own_rows(data.rows)) > len(real_rows(data.rows)):  # or it is one against guesses
        run.say(f"Held-out estimate, on {counted(run.estimate.rows, 'row')}: {_listed(run.estimate.scores)}.")
        run.say("The model then learned those rows too, and is usually better. See also cross-validate.")
    return summary


def _listed(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {scores[name]:.1f}" for name in MAIN_SCORES if name in scores)


def _fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()
