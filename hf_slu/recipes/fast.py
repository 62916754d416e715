"""A small tagger that learns from a larger model's answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.edits.variations import varied_texts
from hf_slu.models.loading import load_predictor
from hf_slu.models.modeling import labels_in
from hf_slu.models.shared_private import SharedPrivateModel
from hf_slu.text.features import Featurizer
from hf_slu.training.calibrator import Calibrator, unseen_lines
from hf_slu.training.inference import parse

from .accurate import accurate
from .runner import Job, Learner
from .word_vectors import UNLIMITED_PIECES, reduce_width

# One BiLSTM, which the language model shares. It is all that prediction runs.
_STUDENT = {"tagger_space": False, "lm_space": False, "discriminator": None, "hidden_size": 112, "dropout": 0.25}
_MAX_LINES, _ENOUGH_TEXTS, _MIN_VARIED = 24_000, 14_000, 1500
_MIN_REFERENCES = 100
_BATCH, _PIECE_SIZE = 48, 64


def fast(job: Job, teacher: str | Path | None = None) -> Learner:
    mentor = accurate(job) if teacher is None else _load_teacher(job, teacher)
    reserved = unseen_lines(job.logs)
    (kept, held_out), references = job.calibration_rows()
    # The teacher's confidences on lines that the student never sees tell more than a few held-out rows would.
    if held_out and len(answers := _answers(job, mentor, reserved)) >= _MIN_REFERENCES:
        kept, held_out, references = job.rows, [], answers

    lines = job.logs[: min(len(job.logs) - len(reserved), job.scaled(_MAX_LINES))]
    count = job.scaled(max(_ENOUGH_TEXTS - len(lines) - len(kept), _MIN_VARIED))
    texts = lines + varied_texts(kept, _common_words(mentor), job.lexicon, count, job.seed)
    taught = _answers(job, mentor, texts, "The teacher labels")
    rows = taught + kept * max(1, len(taught) // (10 * len(kept)))

    student = _new_student(job, mentor)
    steps = job.scaled(min(max(len(rows) / 6, 600), 4000))
    arguments: dict[str, Any] = {"per_device_train_batch_size": _BATCH, "per_device_text_batch_size": 16}
    job.fit(student, "Student", steps, rows, learning_rate=6e-3, value_swap_rate=0.4, **arguments)
    own_intents = {row["intent"] for row in job.rows}  # a given teacher may know more
    in_scope = job.rows + [row for row in taught if row["intent"] not in own_intents]
    calibrator = Calibrator(student.model, student.tokenizer.featurizer, in_scope, job.logs)
    if job.calibrates:
        calibrator.measure(references)
    if held_out:
        job.fit(
            student,
            "Closing",
            job.scaled(100),
            rows + held_out * (len(rows) // (5 * len(held_out)) + 1),
            learning_rate=1e-3,
            **arguments,
        )
    if job.calibrates:
        calibrator.finish()
    job.estimate = None  # the teacher has seen every row, so none is held out from the student
    return student


def _load_teacher(job: Job, name: str | Path) -> Learner:
    model, tokenizer = load_predictor(name)
    intents, slot_types = labels_in(job.rows)
    if missing := {*intents, *slot_types} - {*model.config.intents, *model.config.slot_types}:
        raise SLUError(
            f"The teacher {name} does not know {', '.join(sorted(map(str, missing)))}. "
            "Fine-tune it first with --from, or leave out --teacher."
        )
    job.lexicon.update(tokenizer.featurizer.lexicon)
    return Learner(model.to(job.processes.device), tokenizer)


def _answers(job: Job, teacher: Learner, texts: Sequence[str], description: str | None = None) -> list[Record]:
    """Return the teacher's records of the texts that it finds in scope."""
    with job.labeling(teacher):
        records = parse(teacher.model, teacher.tokenizer.featurizer, texts, description if job.progress else None)
    return [{**record, "synthetic": True} for record in records if record["in_scope"]]


def _common_words(teacher: Learner) -> list[str]:
    """Whole words of the teacher's pieces. Only through these can the student learn what the encoder knows of them."""
    aligner = teacher.tokenizer.featurizer.aligner
    pieces = aligner.tokenizer.get_vocab() if aligner else {}
    return sorted(piece for piece in pieces if len(piece) > 2 and piece.isascii() and piece.isalpha())


def _new_student(job: Job, teacher: Learner) -> Learner:
    aligner, table = teacher.tokenizer.featurizer.aligner, _piece_vectors(teacher.model)
    featurizer = Featurizer(pieces=aligner.tokenizer if aligner else None, max_pieces=UNLIMITED_PIECES)
    config = _STUDENT | ({} if table is None else {"piece_count": table.shape[0], "piece_size": table.shape[1]})
    student = job.new_learner(SharedPrivateModel, config, log_words=True, featurizer=featurizer)
    if table is not None:
        student.model.embeddings.piece_table.copy_(table)
    student.model.adapt_to(job.rows, len(student.tokenizer))
    return student


@torch.no_grad()
def _piece_vectors(teacher: Any) -> Tensor | None:
    """Return what the teacher's own tagger makes of each piece, which is narrow and fitted to the task."""
    if (projection := teacher.embeddings.piece_projection) is None:
        return None
    table = (
        teacher.encoder.get_input_embeddings().weight if hasattr(teacher, "encoder") else teacher.embeddings.piece_table
    )
    return reduce_width(projection(torch.nn.functional.layer_norm(table, table.shape[1:])), _PIECE_SIZE)
