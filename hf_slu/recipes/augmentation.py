"""Write new labeled rows from real ones."""

import random
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.edits.swapping import ValueSwapper
from hf_slu.models.dvae import DVAEModel
from hf_slu.models.loading import load_checkpoint, without_weight_bars
from hf_slu.teaching.generation import RowWriter
from hf_slu.text.words import wording
from hf_slu.training.progress import progress_bar

from .runner import Job, Learner
from .settings import Settings
from .training_data import take_in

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
    intake = take_in(data, None, None, lexicons, options or ReadOptions())
    with tempfile.TemporaryDirectory() as folder:
        job = Job(**vars(intake), folder=Path(folder), seed=seed, settings=Settings(settings), progress=progress)
        return new_rows(job, method, count, intents, generator)


def new_rows(
    job: Job, method: str, count: int, intents: Sequence[str] = (), saved: str | Path | None = None
) -> list[Record]:
    if method not in METHODS:
        raise SLUError(f"There is no augmentation method {method!r}. Choose from {', '.join(METHODS)}.")
    if not 0 < count <= MAX_COUNT:
        raise SLUError(f"The number of rows to write must be between 1 and {MAX_COUNT:,}.")
    if unknown := set(intents) - {row["intent"] for row in job.rows}:
        raise SLUError(f"The data has no intent {', '.join(map(repr, sorted(unknown)))}.")
    write = _writer(job, method, saved)
    seen = {wording(row["text"]) for row in job.rows + job.validation}
    generator = random.Random(job.seed)
    rows: list[Record] = []
    groups = [[row for row in job.rows if row["intent"] == intent] for intent in dict.fromkeys(intents)] or [job.rows]
    with progress_bar("Writing rows", count, "row", job.progress) as bar:
        for done, sources in enumerate(sorted(groups, key=len)):  # larger intents make up for smaller ones
            wanted = (count - len(rows)) // (len(groups) - done)
            for row in _new_among(write, sources, wanted, seen, generator):
                rows.append(row)
                bar.update()
    if len(rows) < count:
        job.say(f"Found only {len(rows):,} new rows of the {count:,} asked for: the data has no more variety to give.")
    return rows


def train_generator(job: Job, config: dict[str, Any]) -> Learner:
    learner = job.new_recurrent_learner(DVAEModel, config, log_words=False)
    steps = min(max(2 * len(job.rows), 1600), 4000)
    batch_size = 16 if len(job.rows) < 1000 else 32
    # Swapping keeps a decoder of few rows from learning each value as a part of its one sentence.
    job.fit(
        learner, "Generator", steps, learning_rate=5e-3, per_device_train_batch_size=batch_size, value_swap_rate=0.75
    )
    return learner


def _writer(job: Job, method: str, saved: str | Path | None) -> Writer:
    if method == "swap" and not saved:
        swap = ValueSwapper(job.rows, job.settings.get("value_swap_rate", 0.75), job.lexicon)
        job.settings.check_all_taken()
        return lambda sources, generator: [swap(row, generator) for row in sources]
    beams, temperature = job.settings.get("beams", 0), job.settings.get("temperature", 0.9)
    if not temperature or temperature < 0:
        raise SLUError("temperature must be above 0.")
    learner = Learner(*load_checkpoint(saved)) if saved else train_generator(job, GENERATORS[method])
    job.settings.check_all_taken()
    if not isinstance(learner.model, DVAEModel):
        raise SLUError(f"{saved} is a predictor, not a generator.")
    return RowWriter(learner, job.rows, beams, temperature)


def _new_among(
    write: Writer, sources: Sequence[Record], count: int, seen: set[str], generator: random.Random
) -> Iterable[Record]:
    intents, barren = {row["intent"] for row in sources}, 0
    while count and barren < _PATIENCE:
        written = list(write(generator.choices(sources, k=_SOURCES), generator))
        before = count
        for row in generator.sample(written, len(written)):
            if count and row["intent"] in intents and (key := wording(row["text"])) not in seen:
                seen.add(key)
                count -= 1
                yield {**row, "synthetic": True}
        barren = barren + 1 if before - count < _SOURCES // 100 else 0
