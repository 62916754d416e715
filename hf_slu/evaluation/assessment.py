"""A model's answers beside the labels: scores, their uncertainty, and where the errors are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record, SlotType
from hf_slu.data.record_checks import innermost
from hf_slu.parsing.calibration import is_out_of_scope

from .reliability import calibration_error, slot_outcomes
from .scores import MAIN_SCORES, Parse, is_exact, score_parses

_RESAMPLES = 2000


class LabelScore(NamedTuple):
    """Percentages, and the number of references that have the label."""

    precision: float
    recall: float
    f1: float
    support: int


class Difference(NamedTuple):
    """One model's score less another's, with a 95% interval and a two-sided p-value from a paired bootstrap."""

    difference: float
    low: float
    high: float
    p: float


class Assessment:
    """Of nested spans in the references the innermost count, as in training.

    A row that is labeled out of scope is answered rightly by flagging it, whatever the intent.
    """

    def __init__(self, predictions: Sequence[Record], references: Sequence[Record]) -> None:
        self.predictions: list[Record] = [
            {**got, "intent": want["intent"], "slots": []}
            if is_out_of_scope(want["intent"]) and not got["in_scope"]
            else got
            for got, want in zip(predictions, references, strict=True)
        ]
        self.references: list[Record] = [{**row, "slots": innermost(row)} for row in references]
        got, want = ([Parse.of(row) for row in rows] for rows in (self.predictions, self.references))
        self._main = score_parses(got, want)
        self.has_slots = "slot_f1" in self._main
        self._parses = list(zip(got, want, strict=True))
        self._rows = list(zip(self.predictions, self.references, strict=True))

    @cached_property
    def scores(self) -> dict[str, float]:
        """In percent: those of `score`, the calibration errors, and how scope is judged."""
        scores = {"utterances": len(self.references), **self._main}
        for name, (confidences, right) in self.outcomes.items():
            scores[f"{name}_calibration_error"] = 100 * calibration_error(confidences, right)
        inside = [got for got, want in self._rows if not is_out_of_scope(want["intent"])]
        outside = [got for got, want in self._rows if is_out_of_scope(want["intent"])]
        if inside:
            scores["in_scope_kept"] = 100 * sum(row["in_scope"] for row in inside) / len(inside)
        if outside:
            scores["out_of_scope_flagged"] = 100 * sum(not row["in_scope"] for row in outside) / len(outside)
        if inside and outside:
            scores["scope_auroc"] = 100 * _auroc(*([row["scope_score"] for row in rows] for rows in (inside, outside)))
        return scores

    @cached_property
    def outcomes(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For "intent" and "slot", each confidence on the in-scope rows and whether its answer is right."""
        rows = [(got, want) for got, want in self._rows if not is_out_of_scope(want["intent"])]
        intents = [(got["confidence"], got["intent"] == want["intent"]) for got, want in rows if want["intent"]]
        found = {"intent": tuple(np.reshape(intents, (-1, 2)).T)}
        if self.has_slots:
            found["slot"] = slot_outcomes([got for got, _ in rows], [want for _, want in rows])
        return {name: (pair[0], pair[1]) for name, pair in found.items() if len(pair[0])}

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """A 95% bootstrap interval for slot F1, intent accuracy and exact match."""
        return {name: _interval(values) for name, values in self._resampled.items()}

    @cached_property
    def confusions(self) -> Counter[tuple[str, str | None]]:
        """The number of rows for each true intent and predicted one."""
        return Counter((want["intent"], got["intent"]) for got, want in self._rows if want["intent"] is not None)

    @cached_property
    def intents(self) -> dict[str, LabelScore]:
        """Each intent's scores, weakest first."""
        pairs = list(self.confusions.elements())
        right = (want for want, got in pairs if want == got)
        return _by_label(right, (got for _, got in pairs if got is not None), (want for want, _ in pairs))

    @cached_property
    def slots(self) -> dict[str, LabelScore]:
        """Each slot's scores, weakest first."""
        parts = [(got.spans & want.spans, got.spans, want.spans) for got, want in self._parses if self.has_slots]
        return _by_label(*([_slot_name(span) for part in parts for span in part[side]] for side in range(3)))

    @cached_property
    def errors(self) -> list[tuple[Record, Record]]:
        """The prediction and the reference of each row that is not wholly right."""
        return [row for row, pair in zip(self._rows, self._parses, strict=True) if not is_exact(*pair, self.has_slots)]

    def compare(self, other: "Assessment") -> dict[str, Difference]:
        """Return this model's lead over `other`. Both are scored on the same resamples, so small leads show."""
        if self.references != other.references:
            raise SLUError("Two models can be compared only on the same rows.")
        differences = {}
        for name, values in self._resampled.items():
            leads = values - other._resampled[name]
            p = min(1.0, 2 * (min((leads <= 0).sum(), (leads >= 0).sum()) + 1) / (len(leads) + 1))
            differences[name] = Difference(self._main[name] - other._main[name], *_interval(leads), float(p))
        return differences

    def write_report(self, path: str | Path, title: str = "Evaluation") -> None:
        """Write one HTML file that needs no other."""
        from .report import write_report

        write_report(self, Path(path), title)

    @cached_property
    def _resampled(self) -> dict[str, np.ndarray]:
        """Each main score is a ratio of two sums over rows. The draws depend on the number of rows alone."""
        counts = np.array(
            [
                (
                    (2 * len(got.spans & want.spans), len(got.spans) + len(want.spans)),
                    (want.intent is not None and got.intent == want.intent, want.intent is not None),
                    (is_exact(got, want, self.has_slots), 1),
                )
                for got, want in self._parses
            ]
        )
        generator, flat = np.random.default_rng(0), counts.reshape(len(counts), -1).astype(np.float64)
        draws = (
            np.bincount(generator.integers(len(flat), size=len(flat)), minlength=len(flat)) for _ in range(_RESAMPLES)
        )
        sums = np.stack([weights @ flat for weights in draws])
        ratios = 100 * sums[:, ::2] / sums[:, 1::2].clip(min=1)
        return {name: values for name, values in zip(MAIN_SCORES, ratios.T, strict=True) if name in self._main}


def _slot_name(span: object) -> str:
    assert isinstance(span, tuple) and isinstance(span[0], SlotType)
    return str(span[0])


def _by_label(right: Iterable[str], predicted: Iterable[str], expected: Iterable[str]) -> dict[str, LabelScore]:
    hits, got, want = Counter(right), Counter(predicted), Counter(expected)
    scores = {
        name: LabelScore(
            100 * hits[name] / max(got[name], 1),
            100 * hits[name] / max(want[name], 1),
            200 * hits[name] / (got[name] + want[name]),
            want[name],
        )
        for name in got | want
    }
    return dict(sorted(scores.items(), key=lambda item: (item[1].f1, -item[1].support, item[0])))


def _interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high


def _auroc(inside: Sequence[float], outside: Sequence[float]) -> float:
    """The chance that an in-scope row scores above an out-of-scope one. A tie counts half."""
    below = (np.searchsorted(np.sort(outside), inside, side).mean() for side in ("left", "right"))
    return float(sum(below) / (2 * len(outside)))
