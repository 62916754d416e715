"""Fit a model's confidences and its sense of scope."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import TrainerCallback

from hf_slu.core.record import Record
from hf_slu.evaluation import reliability as fit
from hf_slu.evaluation.scores import score
from hf_slu.parsing.calibration import is_out_of_scope
from hf_slu.text.features import Featurizer

from .inference import Reading, parse, read

MAX_UNSEEN_LINES = 800
_MIN_ROWS, _MIN_LINES, _MAX_ROWS = 3, 200, 1000
_OWN_OUTLIERS, _OWN_MARGIN = 0.01, 0.02
_ROWS_PER_INTENT, _ROWS_IN_ALL = 16, 400  # for the directions: whichever gives more


class Estimate(NamedTuple):
    """How a model did on rows that it had not been trained on."""

    rows: int
    scores: dict[str, float]


def unseen_lines(logs: Sequence[str]) -> Sequence[str]:
    """The end of the logs is never given labels, so it shows how the model meets new text."""
    return logs[len(logs) - min(len(logs) // 10, MAX_UNSEEN_LINES) :]


class Calibrator:
    """`measure` a model while it has not seen some rows, let it learn those too, and `finish`.

    A model that was calibrated before may now have rows of only some intents, or rows that it
    knows. So its old numbers are the prior, and its scope never narrows.
    """

    def __init__(self, model: Any, featurizer: Featurizer, rows: Sequence[Record], logs: Sequence[str]) -> None:
        self.model, self.featurizer, self.rows, self.lines = model, featurizer, rows, unseen_lines(logs)
        self.was_calibrated = model.trust.calibration.has_scope
        self.prior = model.trust.calibration if self.was_calibrated else fit.prior_for(bool(model.config.slots))
        self.off_topic: float | None = None
        self.held_rows = 0

    def measure(self, held_out: Sequence[Record]) -> Estimate | None:
        """Fit to rows that the model has not seen. Those that another model labeled count by their confidences."""
        texts = {row["text"] for row in held_out}
        self.held_rows = len(texts)
        self._aim([row for row in self.rows if row["text"] not in texts])
        self.model.trust.change(**self.prior._asdict())
        references = {row["text"]: row for row in held_out[:: len(held_out) // _MAX_ROWS + 1]}
        readings = read(self.model, self.featurizer, list(references))
        if len(readings) < _MIN_ROWS:
            return None
        rows = [references[reading.utterance.text] for reading in readings]
        predictions = parse(self.model, self.featurizer, list(references))
        if any(row["slots"] for row in rows):
            self.model.trust.change(**fit.fit_slots(*fit.slot_outcomes(predictions, rows), self.prior))
        in_scope = [at for at, row in enumerate(rows) if row.get("in_scope", not is_out_of_scope(row["intent"]))]
        if self.model.config.intents and (labeled := [at for at in in_scope if rows[at]["intent"] is not None]):
            right = [
                rows[at].get("confidence", 1) * (rows[at]["intent"] == predictions[at]["intent"]) for at in labeled
            ]
            logits = np.stack([readings[at].intent_scores for at in labeled])
            self.model.trust.change(intent_temperature=fit.fit_temperature(logits, np.array(right), self.prior))
        if len(in_scope) >= _MIN_ROWS:
            closeness = self._closeness([readings[at] for at in in_scope])
            # No logs will correct a fine-tuned model's edge, and its vectors go on spreading after this.
            self._set_edge(fit.edge_of_rows(closeness) - self.was_calibrated * closeness.std() / 2, closeness)
        return Estimate(len(rows), score(predictions, rows))

    def measure_logs(self) -> np.ndarray | None:
        """Note how much of the logs is off topic. Unlike the edge, that share holds however long training goes on."""
        if self.was_calibrated or not (lines := read(self.model, self.featurizer, self.lines)):
            return None
        closeness = self._closeness(lines)
        if self.off_topic is None:
            self.off_topic = fit.off_topic_share(closeness, self.model.trust.calibration.scope_edge)
        return closeness

    def on_topic(self, readings: Sequence[Reading]) -> list[Reading]:
        """Leave out the off-topic share of some log lines, and those nearly as far out."""
        if not (self.off_topic and readings):
            return list(readings)
        self._aim(self.rows)
        closeness, share = self._closeness(readings), self.off_topic
        cut = np.quantile(closeness, share + min(share, 1 - share) / 3)
        return [reading for reading, own in zip(readings, closeness, strict=True) if own >= cut]

    def finish(self) -> None:
        """Fit to the final weights. Many lines that the model has not been taught pin the scope's edge down."""
        own = self._aim(self.rows)
        if len(self.lines) >= _MIN_LINES and (closeness := self.measure_logs()) is not None:
            self._set_edge(fit.edge_of_logs(closeness, self.off_topic or 0, self.held_rows), closeness)
        if own:  # a few held-out rows may miss an intent whose rows are unlike each other
            lowest = float(np.quantile(self._closeness(own), _OWN_OUTLIERS, method="lower")) - _OWN_MARGIN
            self.model.trust.change(scope_edge=min(self.model.trust.calibration.scope_edge, lowest))

    def _closeness(self, readings: Sequence[Reading]) -> np.ndarray:
        vectors = torch.as_tensor(np.stack([reading.vector for reading in readings]))
        return self.model.trust(vectors.to(self.model.trust.directions)).float().numpy(force=True)

    def _aim(self, rows: Sequence[Record]) -> list[Reading]:
        """Point at the mean of some rows of each intent, and return those. One without rows keeps its direction."""
        names, directions = self.model.config.intents or [None], self.model.trust.directions
        groups: dict[str | None, dict[str, None]] = {name: {} for name in names}
        for row in rows:
            if row["intent"] in groups and not is_out_of_scope(row["intent"]):
                groups[row["intent"]][row["text"]] = None
        most = max(_ROWS_PER_INTENT, _ROWS_IN_ALL // len(names))
        samples = [list(group)[:: len(group) // most + 1] for group in groups.values()]
        readings = read(self.model, self.featurizer, sorted({text for sample in samples for text in sample}))
        vectors = {reading.utterance.text: reading.vector for reading in readings}
        for index, sample in enumerate(samples):
            if found := [vectors[text] for text in sample if text in vectors]:
                directions[index] = torch.nn.functional.normalize(torch.as_tensor(np.mean(found, 0)), dim=0)
        return readings

    def _set_edge(self, edge: float, closeness: np.ndarray) -> None:
        edge = min(edge, self.prior.scope_edge) if self.was_calibrated else max(edge, -1)
        typical = float(np.quantile(closeness, 0.75))
        self.model.trust.change(scope_edge=edge, scope_softness=max((typical - edge) / 4, 0.005))


class Calibrating(TrainerCallback):
    """Measures a run at the epoch where its stream brings the held-out rows in, or else at its end."""

    def __init__(self, calibrator: Calibrator, held_out: Sequence[Record]) -> None:
        self.calibrator, self.held_out = calibrator, held_out
        self.epoch = float("inf")
        self.estimate: Estimate | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self.measured = state.global_step > 0 and state.epoch >= self.epoch
        self.calibrator.held_rows = len({row["text"] for row in self.held_out})  # for a run that resumes past it

    def on_step_end(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        if state.epoch >= self.epoch:
            self._measure()

    def on_train_end(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self._measure()
        self.calibrator.finish()

    def _measure(self) -> None:
        if not self.measured:
            self.estimate, self.measured = self.calibrator.measure(self.held_out), True
