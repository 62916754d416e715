"""Fit a model's sense of scope: where each intent's texts lie, and how far from there its scope ends."""

import random
import string
from collections.abc import Sequence

import numpy as np

from hf_slu.core.record import Record, real_rows
from hf_slu.data.edits.chance import Editor
from hf_slu.evaluation import scope_edges
from hf_slu.models.loading import Checkpoint
from hf_slu.models.scope_head import FULL_LIKENESS, NO_KNOWN_WORD
from hf_slu.models.text_sampling import sample_texts

from .inference import RawScores, likeness, score_texts
from .intent_profiles import fit_profiles, follow_drift

_MOST_LINES, _FEWEST_LINES = 800, 50
_NONSENSE_TEXTS = 100
_LEAST_SOFTNESS = 0.05
_PROBES = 300


def unseen_lines(logs: Sequence[str]) -> Sequence[str]:
    """The end of the logs is never given labels, so it shows how the model meets new text."""
    return logs[len(logs) - min(len(logs) // 10 + min(len(logs) // 5, 150), _MOST_LINES) :]


def teachable_lines(logs: Sequence[str]) -> int:
    """Return how many lines, from the start, may be given labels."""
    return len(logs) - len(unseen_lines(logs))


class ScopeFitter:
    """For a model that is calibrated for the first time.

    Attributes:
        edits: The noise of training. Texts with such noise are to stay in scope too.
        off_topic: The share of the logs that is out of scope.
    """

    def __init__(self, checkpoint: Checkpoint, logs: Sequence[str]) -> None:
        self.checkpoint, self.logs = checkpoint, logs
        self.edits: Sequence[Editor] = ()
        self.off_topic = 0.0
        self._has_measured = False

    def aim(self, rows: Sequence[Record]) -> None:
        fit_profiles(self.checkpoint, rows)

    def measure(self, held_out: Sequence[Record], scored: Sequence[RawScores]) -> None:
        """Set an edge from rows that the model has not learned, and compare the logs with them."""
        noisy = score_texts(self.checkpoint, self._with_noise(held_out)) if self.edits else scored
        inside = self._closeness([*scored, *noisy])
        unrelated = scope_edges.unrelated_level(self._closeness_of(_nonsense()), NO_KNOWN_WORD, FULL_LIKENESS)
        self._set_edge(scope_edges.edge_of_rows(inside, len(scored), unrelated), inside)
        if not self._has_measured and len(self.logs) >= _FEWEST_LINES:
            # Unlike the edge, this share holds however long training goes on.
            lines = self._closeness_of(self.logs[-_MOST_LINES:])
            self.off_topic = scope_edges.off_topic_share(lines, inside, len(scored), unrelated, FULL_LIKENESS)
        self._has_measured = True

    def on_topic(self, scored: Sequence[RawScores], rows: Sequence[Record]) -> list[RawScores]:
        """Leave out the off-topic share of some log lines, and those nearly as far out."""
        if not (self.off_topic and scored):
            return list(scored)
        self.aim(rows)
        closeness, share = self._closeness(scored), self.off_topic
        cut = np.quantile(closeness, share + min(share, 1 - share) / 3)
        return [one for one, own in zip(scored, closeness, strict=True) if own >= cut]

    def finish(self) -> None:
        """Many lines of real traffic pin the edge down better than a few rows."""
        unseen: list[Record] = [{"text": line, "intent": None, "slots": []} for line in unseen_lines(self.logs)]
        if self.off_topic:
            closeness = self._closeness_of(self.logs[-_MOST_LINES:])
            self._set_edge(scope_edges.edge_of_logs(closeness, self.off_topic), closeness)
        elif len(unseen) >= 4 * _FEWEST_LINES:
            # The edge lies in the far tail, where a few draws of noise would decide it. So each line gets several.
            draws = round(_MOST_LINES / len(unseen)) if self.edits else 1
            closeness = self._closeness_of(self._with_noise(unseen * draws))
            self._set_edge(scope_edges.edge_of_logs(closeness, 0), closeness)

    def _with_noise(self, rows: Sequence[Record]) -> list[str]:
        generator, texts = random.Random(0), []
        for row in rows:
            for edit in self.edits:
                row = edit(row, generator)
            texts.append(row["text"])
        return texts

    def _closeness_of(self, texts: Sequence[str]) -> np.ndarray:
        return self._closeness(score_texts(self.checkpoint, texts))

    def _closeness(self, scored: Sequence[RawScores]) -> np.ndarray:
        return self.checkpoint.model.trust.closeness(likeness(self.checkpoint, scored)).numpy(force=True)

    def _set_edge(self, edge: float, closeness: np.ndarray) -> None:
        typical = float(np.quantile(closeness, 0.75)) if len(closeness) else 1.0
        self.checkpoint.model.trust.change(
            scope_edge=max(edge, -1), scope_softness=max((typical - edge) / 4, _LEAST_SOFTNESS)
        )


class ScopeKeeper(ScopeFitter):
    """For fine-tuning, which never narrows the scope.

    The old rows are gone, and training moves all vectors. So texts that the model writes show where they went.
    """

    def __init__(self, checkpoint: Checkpoint, logs: Sequence[str]) -> None:
        super().__init__(checkpoint, logs)
        trust = checkpoint.model.trust
        self.old, self.old_directions = trust.calibration, trust.directions.clone()
        self.probes = score_texts(checkpoint, sample_texts(*checkpoint, _PROBES))
        self.old_likeness = likeness(checkpoint, self.probes)

    def aim(self, rows: Sequence[Record]) -> None:
        self.moved_probes = score_texts(self.checkpoint, [one.utterance.text for one in self.probes])
        directions = follow_drift(self.old_directions, self.probes, self.moved_probes, self.old_likeness.argmax(1))
        fit_profiles(self.checkpoint, real_rows(rows), directions)

    def measure(self, held_out: Sequence[Record], scored: Sequence[RawScores]) -> None:
        """A few new rows say nothing about how far the old scope reached."""

    def finish(self) -> None:
        trust = self.checkpoint.model.trust
        before, after = trust.closeness(self.old_likeness).numpy(force=True), self._closeness(self.moved_probes)
        trust.change(scope_edge=scope_edges.moved_edge(self.old.scope_edge, before, after))


def _nonsense() -> list[str]:
    """Texts of random letters, which no scope may reach."""
    generator = random.Random(0)

    def word() -> str:
        return "".join(generator.choices(string.ascii_lowercase, k=generator.randint(4, 8)))

    return [" ".join(word() for _ in range(generator.choice([1, 1, 2, 3]))) for _ in range(_NONSENSE_TEXTS)]
