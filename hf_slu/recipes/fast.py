"""A small tagger that learns from a larger model's answers."""

import copy
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.edits.variations import varied_texts
from hf_slu.models.configuration import conversing
from hf_slu.models.loading import Checkpoint, load_predictor
from hf_slu.models.shared_private import SharedPrivateModel
from hf_slu.teaching.near_words import nearest_words
from hf_slu.text.words import folded_words
from hf_slu.training.conversation import with_requests_apart
from hf_slu.training.inference import parse_texts
from hf_slu.training.scope import teachable_lines, unseen_lines

from . import accurate
from .building import adapt_featurizer, new_checkpoint
from .fitting import Fit
from .runner import FINISH, MEASURE, Recipe, Run, Stage, start
from .word_vectors import UNLIMITED_PIECES, reduce_width

# One BiLSTM, which the language model shares. It is all that prediction runs.
_STUDENT = {"tagger_space": False, "lm_space": False, "discriminator": None, "dropout": 0.2}
_NARROWEST, _WIDEST, _WIDEST_EMBEDDING = 64, 112, 96
_MAX_LINES, _ENOUGH_TEXTS, _MIN_VARIED = 24_000, 14_000, 1500
_MIN_REFERENCES = 100
_PIECE_SIZE = 64


def stages(run: Run, teacher: str | Path | None = None) -> list[Stage]:
    effort, logs = run.settings.effort, run.data.logs
    lines = min(teachable_lines(logs), math.ceil(effort * _MAX_LINES))
    varied = math.ceil(effort * max(_ENOUGH_TEXTS - lines - len(run.data.rows), _MIN_VARIED))
    steps = min(max(effort * _ENOUGH_TEXTS, lines + varied + len(run.data.rows)) / 6, effort * 4000)
    student = Fit(math.ceil(steps), 6e-3, 48, 0.4, _balanced, arguments={"per_device_text_batch_size": 16})
    return [
        *(accurate.stages(run) if teacher is None else [Stage("Loading", partial(_load_teacher, name=teacher))]),
        Stage("The teacher labels", partial(_hand_over, lines=lines, varied=varied)),
        student.titled("Student"),
        MEASURE,
        replace(student, steps=math.ceil(100 * effort), learning_rate=1e-3, rows=_with_late_rows).titled("Closing"),
        FINISH,
        Stage("Ending", _drop_estimate),
    ]


def _load_teacher(run: Run, name: str | Path) -> None:
    run.checkpoint = load_predictor(name)
    if missing := run.data.schema.labels - run.checkpoint.model.to(run.device).config.schema.labels:
        raise SLUError(
            f"The teacher {name} does not know {', '.join(sorted(map(str, missing)))}. "
            "Fine-tune it first with --from, or leave out --teacher."
        )
    run.leave_out_of_validation(name)
    accurate.add_noise(run)


def _hand_over(run: Run, lines: int, varied: int) -> None:
    """Put the student in the teacher's place, with the teacher's labels as its taught rows."""
    teacher, precision = run.checkpoint, run.labeling_precision()

    def answers(texts: Sequence[str], description: str | None = None) -> list[Record]:
        with precision:
            records = parse_texts(teacher, texts, description)
        return with_requests_apart([{**record, "synthetic": True} for record in records if record["in_scope"]])

    start(partial(_new_student, teacher=teacher)).action(run)
    # The teacher's confidences on lines that the student never sees tell more than a few held-out rows would.
    if run.calibrator and run.late_rows and len(references := answers(unseen_lines(run.data.logs))) >= _MIN_REFERENCES:
        run.calibrator.use_references(references)
        run.rows = run.data.rows
    # Only through whole words of the teacher's pieces can the student learn what the encoder knows of them.
    words = teacher.featurizer.aligner.whole_words() if teacher.featurizer.aligner else []
    own = sorted({word for row in run.rows for word in folded_words(row["text"]) if word.isalpha()})
    near, lexicon = nearest_words(teacher, own, words), run.checkpoint.featurizer.lexicon
    texts = varied_texts(run.rows, words, near, lexicon, varied, run.seed)
    run.taught = answers(run.data.logs[:lines] + texts, run.bar_title)


def _new_student(run: Run, teacher: Checkpoint) -> Checkpoint:
    table, schema = _piece_vectors(teacher.model), teacher.model.config.schema
    featurizer = copy.deepcopy(teacher.featurizer)
    featurizer.max_pieces = UNLIMITED_PIECES
    adapt_featurizer(run, featurizer, schema, reads_logs=True)
    config = _STUDENT | student_sizes(len(schema.labels))
    config |= {} if table is None else {"piece_count": table.shape[0], "piece_size": table.shape[1]}
    config["likeness_weight"] = teacher.model.config.likeness_weight
    config |= conversing(run.data.has_cues)
    student = new_checkpoint(run, SharedPrivateModel, config, featurizer, schema)
    if table is not None:
        student.model.embeddings.piece_table.copy_(table)
    return student


def student_sizes(labels: int) -> dict[str, int]:
    """The LSTM's time grows with the square of its width, so it gets about one unit for each intent and slot."""
    hidden = min(max(8 * round(labels / 8) + 24, _NARROWEST), _WIDEST)
    return {"hidden_size": hidden, "embedding_size": min(hidden - 8, _WIDEST_EMBEDDING)}


@torch.no_grad()
def _piece_vectors(teacher: Any) -> Tensor | None:
    """Return what the teacher's own tagger makes of each piece, which is narrow and fitted to the task."""
    if (projection := teacher.embeddings.piece_projection) is None:
        return None
    table = teacher.piece_table
    return reduce_width(projection(torch.nn.functional.layer_norm(table, table.shape[1:])), _PIECE_SIZE)


def _balanced(run: Run) -> list[Record]:
    """Repeat the labeled rows to a tenth of all, and a rare intent's rows to a third of an even share."""
    rows = run.taught + run.rows * max(1, len(run.taught) // (10 * len(run.rows)))
    counts = Counter(row["intent"] for row in rows)
    least = len(rows) / len(counts) / 3
    return [row for row in rows for _ in range(math.ceil(least / counts[row["intent"]]) if row["intent"] else 1)]


def _with_late_rows(run: Run) -> list[Record]:
    rows = _balanced(run)
    return rows + run.late_rows * (len(rows) // (5 * len(run.late_rows) or 1) + 1)


def _drop_estimate(run: Run) -> None:
    run.estimate = None  # the teacher has seen every row, so none was held out from the student


RECIPE = Recipe(stages, accurate.RECIPE.settings, accurate.RECIPE.configs)
