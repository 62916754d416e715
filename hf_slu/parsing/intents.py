"""Intents as a model's targets, and a model's scores as intents."""

from collections.abc import Sequence

import numpy as np

from hf_slu.core.record import RankedIntent, Record
from hf_slu.core.schema import Schema, is_out_of_scope

from .bio import IGNORED
from .calibration import Calibration, rounded

RANKED_INTENTS = 5


class IntentCoder:
    """One intent for each utterance."""

    def __init__(self, schema: Schema, calibration: Calibration = Calibration()) -> None:  # noqa: B008
        self.names, self.calibration = schema.intents, calibration
        self.indices = {name: index for index, name in enumerate(self.names)}
        self.out_of_scope = [index for index, name in enumerate(self.names) if is_out_of_scope(name)]

    def targets(self, rows: Sequence[Record]) -> np.ndarray:
        """An intent that the model lacks gets an id past the known ones, and so counts as a miss."""
        intents = [row["intent"] for row in rows]
        return np.array([IGNORED if name is None else self.indices.get(name, len(self.names)) for name in intents])

    def decode(self, logits: np.ndarray) -> tuple[list[list[RankedIntent]], np.ndarray | float]:
        """Return each row's likeliest intents, and its probability of having one that is in scope."""
        shares, names = self.calibration.intents(logits), self.names
        order = (-shares).argsort(1, kind="stable")[:, :RANKED_INTENTS]
        confidences = rounded(shares[np.arange(len(shares))[:, None], order])
        rankings: list[list[RankedIntent]] = [
            [{"intent": names[index], "confidence": share} for index, share in zip(indices, own, strict=False)]
            for indices, own in zip(order.tolist(), confidences, strict=False)
        ]
        return rankings, 1 - shares[:, self.out_of_scope].sum(1) if self.out_of_scope else 1.0
