"""Fit a model's confidences and scope, on rows that it has not yet learned."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from transformers import TrainerCallback

from hf_slu.core.context import as_input, as_turn
from hf_slu.core.errors import SLUError
from hf_slu.core.nesting import has_intent_labels, requests
from hf_slu.core.record import Record, has_slot_labels
from hf_slu.core.schema import is_out_of_scope
from hf_slu.data.loading import read_held_out, read_records
from hf_slu.data.logs import sample_logs
from hf_slu.data.splitting import Split, for_calibration, unseen_rows
from hf_slu.evaluation.call_comparison import calls_match
from hf_slu.evaluation.reliability import fit_intent_sets, fit_slots, fit_temperature, prior_for, slot_outcomes
from hf_slu.evaluation.scores import score
from hf_slu.models.loading import Checkpoint
from hf_slu.parsing.calibration import Calibration
from hf_slu.text.fingerprints import Fingerprints

from .conversation import with_requests_apart
from .inference import RawScores, decode_scores, score_texts
from .scope import ScopeFitter, ScopeKeeper

_MIN_ROWS, _MAX_ROWS = 3, 1000
_SLOPE_LOSS, _SHIFT_LOSS = 0.2, 0.2  # of a slot's log-odds, after ample self-training


class Estimate(NamedTuple):
    """How a model did on rows that it had not been trained on."""

    rows: int
    scores: dict[str, float]


class Calibrator:
    """Train on `split.kept`, `measure`, train on `split.held_out` too, and `finish`.

    Attributes:
        references: What is measured on: enough validation rows, or else the held-out ones.
    """

    def __init__(
        self, checkpoint: Checkpoint, rows: Sequence[Record], validation: Sequence[Record], logs: Sequence[str]
    ) -> None:
        model = checkpoint.model
        self.checkpoint, self.rows = checkpoint, rows
        self.split, self.references = for_calibration(rows, validation, Fingerprints(model.name_or_path).has_row)
        # A model that was calibrated before may now have only a few rows, so its old numbers are the prior.
        earlier = model.trust.calibration
        self.prior = earlier if earlier.has_scope else prior_for(model.config.schema)
        self.scope = (ScopeKeeper if earlier.has_scope else ScopeFitter)(checkpoint, logs)
        self.estimate: Estimate | None = None

    def use_references(self, references: list[Record]) -> None:
        """Hold no row out. Rows that another model labeled count by their confidences."""
        self.split, self.references = Split(list(self.rows), []), references

    def measure(self, further_rows: Sequence[Record] = ()) -> None:
        trust = self.checkpoint.model.trust
        trust.change(**self.prior._asdict())
        self.scope.aim([*self.split.kept, *further_rows])
        singles = [row for row in with_requests_apart(self.references) if len(requests(row)) < 2]
        by_input = {_input_key(as_turn(row)): row for row in singles[:: len(singles) // _MAX_ROWS + 1]}
        scored = score_texts(self.checkpoint, list(map(as_turn, by_input.values())))
        rows = [by_input[_input_key(one.utterance.turn)] for one in scored]
        inside = [at for at, row in enumerate(rows) if not is_out_of_scope(row["intent"])]
        self.scope.measure([rows[at] for at in inside], [scored[at] for at in inside])
        if len(scored) < _MIN_ROWS:
            return
        predictions, logits = decode_scores(self.checkpoint, scored)
        self.estimate = Estimate(len(rows), score(predictions, rows))
        if any(row["slots"] for row in rows):
            pairs = [pair for pair in zip(predictions, rows, strict=True) if has_slot_labels(pair[1])]
            trust.change(**fit_slots(*slot_outcomes(*zip(*pairs, strict=True)), self.prior))
        config = self.checkpoint.model.config
        if config.intent_sets:
            if labeled := [at for at, row in enumerate(rows) if has_intent_labels(row)]:
                members = self.checkpoint.model.intent_task.targets([rows[at] for at in labeled])
                trust.change(**fit_intent_sets(logits[labeled], members, self.prior))
        elif config.intents and (labeled := [at for at in inside if rows[at]["intent"]]):
            right = [
                rows[at].get("confidence", 1) * (rows[at]["intent"] == predictions[at]["intent"]) for at in labeled
            ]
            trust.change(intent_temperature=fit_temperature(logits[labeled], np.array(right), self.prior))
        if called := [at for at, row in enumerate(rows) if row.get("calls")]:
            self._fit_calls([scored[at] for at in called], [rows[at] for at in called])

    def _fit_calls(self, scored: Sequence[RawScores], rows: Sequence[Record]) -> None:
        """A call's confidence is made of those of its parts, so it is fitted after them."""
        declared = self.checkpoint.featurizer.declared
        pairs = zip(decode_scores(self.checkpoint, scored)[0], rows, strict=True)
        outcomes = [
            (got["calls"][0]["confidence"], want["calls"][0].get("confidence", 1) * calls_match(got, want))
            for got, want in pairs
            if got.get("calls")
        ]
        slope, shift = declared.call_calibration
        confidences, right = np.reshape(outcomes, (-1, 2)).T
        fitted = fit_slots(confidences, right, Calibration(slot_slope=slope, slot_shift=shift))
        declared.call_calibration = [float(fitted["slot_slope"]), float(fitted["slot_shift"])]

    def temper(self, extent: float) -> None:
        """Self-training after `measure` makes a model surer of its mistakes too. Its `extent` is from 0 to 1."""
        trust = self.checkpoint.model.trust
        slope, shift = trust.calibration.slot_slope, trust.calibration.slot_shift
        trust.change(slot_slope=slope * (1 - _SLOPE_LOSS * extent), slot_shift=shift - _SHIFT_LOSS * extent)

    def finish(self, further_rows: Sequence[Record] = ()) -> None:
        """Fit to the final weights. `further_rows` show intents that the labeled rows lack."""
        if self.split.held_out:
            self.scope.aim([*self.rows, *further_rows])
        else:  # the references are still new to the model
            self.measure(further_rows)
        self.scope.finish()


def _input_key(text: str) -> str:
    return str(as_input(text))


def calibrate(model: Any, tokenizer: Any, data: Any, held_out: Any, unlabeled: Any = ()) -> dict[str, float]:
    """Fit confidence and scope after training on `data` in a loop of your own. Return the scores on `held_out`."""
    rows = read_records(data)
    references = unseen_rows(read_held_out(held_out), rows)
    if len(references) < _MIN_ROWS:
        raise SLUError(f"Calibration needs at least {_MIN_ROWS} held-out rows that are not training rows too.")
    calibrator = Calibrator(Checkpoint(model, tokenizer), rows, references, sample_logs(unlabeled))
    calibrator.use_references(references)
    calibrator.finish()
    return calibrator.estimate.scores if calibrator.estimate else {}


class Calibrating(TrainerCallback):
    """Measures a run at the epoch where its stream brings the held-out rows in, and finishes at its end."""

    def __init__(self, calibrator: Calibrator) -> None:
        self.calibrator = calibrator
        self.epoch = float("inf")

    def on_train_begin(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self.is_due = bool(self.calibrator.split.held_out) and (state.global_step == 0 or state.epoch < self.epoch)

    def on_step_end(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        if state.epoch >= self.epoch:
            self._measure()

    def on_train_end(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self._measure()
        self.calibrator.finish()

    def _measure(self) -> None:
        if self.is_due:
            self.calibrator.measure()
            self.is_due = False
