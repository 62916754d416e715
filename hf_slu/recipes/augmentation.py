"""Write new labeled rows from real ones."""

import random
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hf_slu.core.declarations import Declarations
from hf_slu.core.errors import SLUError
from hf_slu.core.nesting import flattened, requests
from hf_slu.core.record import Record
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.edits.swapping import ValueSwapper
from hf_slu.data.splitting import for_calibration
from hf_slu.models.dvae import DVAEConfig, DVAEModel
from hf_slu.models.loading import Checkpoint, load_checkpoint, without_weight_bars
from hf_slu.teaching.generation import RowWriter
from hf_slu.text.fingerprints import identity
from hf_slu.text.lexicon_fitting import fit_lexicon
from hf_slu.training.hardware import use_device
from hf_slu.training.progress import progress_bar

from .building import new_recurrent_checkpoint
from .fitting import Fit
from .runner import Run, Stage, run_stages, start
from .settings import Settings
from .training_data import read_training_data

Writer = Callable[[Sequence[Record], random.Random], Iterable[Record]]

GENERATORS: dict[str, dict[str, Any]] = {"dvae": {}, "deeplstm": {"latent": None, "decoder_word_dropout": 0.0}}
METHODS = (*GENERATORS, "swap")
MAX_COUNT = 1_000_000
_SOURCES = 512  # real rows varied at a time
_PATIENCE = 5  # batches in a row that bring next to nothing new


@without_weight_bars()
def augment(
    data: Any,
    count: int,
    *,
    method: str = "dvae",
    generator: str | Path | None = None,
    intents: Sequence[str] = (),
    lexicons: Sequence[str | Path] = (),
    seed: int = 0,
    device: str | None = None,
    settings: Mapping[str, Any] | None = None,
    options: ReadOptions | None = None,
    progress: bool = True,
) -> list[Record]:
    """Return up to `count` rows that are new, distinct and marked as synthetic.

    Args:
        method: "dvae" or "deeplstm" train a generator on the data first; "swap" exchanges slot values.
        generator: A saved `DVAEModel` to use, in place of training one.
        intents: Write rows of these intents alone, in equal shares.
        settings: As for `train`, and `beams` and `temperature`.
    """
    parsed_settings = Settings.parse(settings, ("beams", "temperature", "word_vectors"), [DVAEConfig])
    read = read_training_data(data, options or ReadOptions(), lexicons)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(read, parsed_settings, Path(folder), use_device(device), seed, progress=progress)
        return [_as_written(row, read.declared) for row in _new_rows(run, method, count, intents, generator)]


def _as_written(row: Record, declared: Declarations) -> Record:
    """A file has no `choice`, so what "mild" or "cheap" stands for is written as the slot's value."""
    written: Any = {name: value for name, value in row.items() if name != "from_logs"}
    for slot in written["slots"]:
        if (choice := slot.pop("choice", None)) is None:
            continue
        if declared.spec(slot["slot"], row["intent"]).type == "boolean":
            slot["resolved"] = choice == "true"
        else:
            slot["canonical"] = choice
    return written


def augmenting(method: str, count: int) -> Stage:
    """The stage that adds such rows to a run's data."""

    def action(run: Run) -> None:
        data = run.data
        # Variations of the rows that will be held out would give them away.
        sources = for_calibration(data.rows, data.validation)[0].kept if run.settings.calibrate else data.rows
        own = replace(data, rows=sources, logs=[])
        helper = Run(own, Settings(), run.folder / "augment", run.device, run.seed, progress=run.progress)
        data.rows = data.rows + _new_rows(helper, method, count)

    return Stage("Augmenting", action)


def _new_rows(
    run: Run, method: str, count: int, intents: Sequence[str] = (), saved: str | Path | None = None
) -> list[Record]:
    if method not in METHODS:
        raise SLUError(f"There is no augmentation method {method!r}. Choose from {', '.join(METHODS)}.")
    if not 0 < count <= MAX_COUNT:
        raise SLUError(f"The number of rows to write must be between 1 and {MAX_COUNT:,}.")
    if unknown := set(intents) - set(run.data.schema.intents):
        raise SLUError(f"The data has no intent {', '.join(map(repr, sorted(unknown)))}.")
    write = _writer(run, method, saved)
    seen = {identity(row) for row in run.data.rows + run.data.validation}
    generator = random.Random(run.seed)
    rows: list[Record] = []
    real = [row for row in run.data.rows if _can_be_varied(row)]
    groups = [[row for row in real if row["intent"] == intent] for intent in dict.fromkeys(intents)] or [real]
    with progress_bar("Writing rows", count, "row", run.progress) as bar:
        for done, sources in enumerate(sorted(groups, key=len)):  # larger intents make up for smaller ones
            wanted = (count - len(rows)) // (len(groups) - done)
            for row in _new_among(write, sources, wanted, seen, generator):
                rows.append(row)
                bar.update()
    if len(rows) < count:
        run.say(f"Found only {len(rows):,} of the {count:,} new rows asked for: the data has no more variety to give.")
    return rows


def _can_be_varied(row: Record) -> bool:
    """A new row has no calls, so it could not show that an argument or a function is missing from its labels."""
    is_partial = "calls" in row and (row["intent"] is None or bool(row["slots"] and row.get("slots_unlabeled")))
    return len(requests(row)) < 2 and not is_partial


def _writer(run: Run, method: str, saved: str | Path | None) -> Writer:
    rows, settings = run.data.rows, run.settings
    if method == "swap" and not saved:
        swap = ValueSwapper(
            rows, settings.overrides.get("value_swap_rate", 0.75), fit_lexicon(run.data.lexicon, rows)[0]
        )
        return lambda sources, generator: [swap(row, generator) for row in sources]
    if run.data.schema.nesting or run.data.schema.intent_sets:
        raise SLUError("These rows have nested slots or sets of intents, which only the method swap can vary.")
    if saved:
        run.checkpoint = load_checkpoint(saved)
        run.checkpoint.model.to(run.device)
    else:
        # Swapping keeps a decoder of few rows from learning each value as a part of its one sentence.
        fit = Fit(min(max(2 * len(rows), 1600), 4000), 5e-3, min(max(len(rows) // 32, 16), 32), swap_rate=0.75)
        fit = replace(fit, rows=lambda run: list(map(flattened, run.rows)))  # a generator writes no contexts
        make = partial(_new_generator, config=GENERATORS[method])
        run_stages(run, [start(make, holds_out=False), fit.titled("Generator")])
    if not isinstance(run.checkpoint.model, DVAEModel):
        raise SLUError(f"{saved} is a predictor, not a generator.")
    return RowWriter(run.checkpoint, rows, settings.beams, settings.temperature)


def _new_generator(run: Run, config: dict[str, Any]) -> Checkpoint:
    """It is never kept, so it may have the long numbers and addresses that it needs to write such rows."""
    checkpoint = new_recurrent_checkpoint(run, DVAEModel, config, reads_logs=False)
    featurizer = checkpoint.featurizer
    featurizer.add_words([form for row in run.data.rows for form in featurizer.all_words(row["text"]).forms])
    return checkpoint


def _new_among(
    write: Writer, sources: Sequence[Record], count: int, seen: set[str], generator: random.Random
) -> Iterable[Record]:
    intents, barren = {row["intent"] for row in sources}, 0
    while sources and count and barren < _PATIENCE:
        written = list(write(generator.choices(sources, k=_SOURCES), generator))
        before = count
        for row in generator.sample(written, len(written)):
            if count and row["intent"] in intents and (key := identity(row)) not in seen:
                seen.add(key)
                count -= 1
                varied: Any = {name: value for name, value in row.items() if name not in ("calls", "accepted")}
                yield varied | {"synthetic": True}
        barren = barren + 1 if before - count < _SOURCES // 100 else 0
