"""Search and sum over tag sequences, in numpy. Rows come longest first, so finished ones drop off the end."""

import numpy as np


class Lattice:
    """Exact decoding under one `[previous, next]` transition matrix of BIO tags."""

    def __init__(self, transitions: np.ndarray) -> None:
        self.transitions = transitions
        self.incoming = np.ascontiguousarray(transitions.T)
        self.steps = np.exp(transitions.astype(np.float64))
        self.begin_to_inside = transitions.diagonal(1)[1::2]
        self.inside_to_inside = transitions.diagonal()[2::2]
        # Any tag may precede O or a B. One that trails the best by more than this never wins there.
        opening = np.concatenate([transitions[:, :1], transitions[:, 1::2]], axis=1)
        self.margin = np.ptp(opening, axis=0).max()

    def best_paths(self, emissions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Viterbi, at a cost near linear in the number of tags. Padding gets O."""
        scores = [emissions[:, 0] + self.transitions[0]]
        for position, live in enumerate(_live_rows(lengths)[1:], 1):
            previous = scores[-1][:live]
            rows, tags = np.nonzero(previous >= previous.max(1, keepdims=True) - self.margin)
            candidates = previous[rows, tags, None] + self.transitions[tags]
            best = np.maximum.reduceat(candidates, np.searchsorted(rows, np.arange(live)))
            best[:, 2::2] = np.maximum(
                previous[:, 1::2] + self.begin_to_inside, previous[:, 2::2] + self.inside_to_inside
            )
            scores.append(best + emissions[:live, position])
        paths = np.zeros(emissions.shape[:2], dtype=np.int64)
        following = paths[:0, 0]
        for position, score in reversed(list(enumerate(scores))):
            score[: len(following)] += self.incoming[following]
            following = paths[: len(score), position] = score.argmax(1)
        return paths

    def path_probabilities(
        self, emissions: np.ndarray, lengths: np.ndarray, paths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return three probabilities for each position of `paths`.

        They are: of its tag; of its tag given the one before; and, given its tag, that the next
        word does not continue the slot. Products of these give the probability of any span.
        """
        factors = np.exp(emissions - emissions.max(2, keepdims=True), dtype=np.float64)
        live_rows = _live_rows(lengths)
        forward, backward = np.ones_like(factors), np.ones_like(factors)
        totals = np.ones((*paths.shape, 1))
        reach = self.steps[:1]
        for position, live in enumerate(live_rows):
            weights = reach[:live] * factors[:live, position]
            totals[:live, position] = weights.sum(1, keepdims=True)
            forward[:live, position] = weights / totals[:live, position]
            reach = forward[:live, position] @ self.steps
        factors /= totals
        for position, live in reversed(list(enumerate(live_rows))[1:]):
            backward[:live, position - 1] = (factors[:live, position] * backward[:live, position]) @ self.steps.T

        rows, positions = np.arange(len(paths))[:, None], np.arange(paths.shape[1])[None]
        here, later = (rows, positions, paths), positions[:, 1:]

        def follows(tags: np.ndarray) -> np.ndarray:
            step = self.steps[paths[:, :-1], tags] * factors[rows, later, tags] * backward[rows, later, tags]
            return np.where(later < lengths[:, None], step / backward[here][:, :-1], 0)

        given_previous, ends = np.ones(paths.shape), np.ones(paths.shape)
        given_previous[:, 1:] = follows(paths[:, 1:])
        ends[:, :-1] -= follows(paths[:, :-1] + paths[:, :-1] % 2)
        return forward[here] * backward[here], given_previous, ends


def _live_rows(lengths: np.ndarray) -> list[int]:
    """Count, for each position, the rows that reach it."""
    return (lengths[:, None] > np.arange(lengths[0])).sum(0).tolist()
