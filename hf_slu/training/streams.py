"""The order in which training sees its data.

Each stream is a pure function of the seed and the step. So it needs no state to resume, and every
process computes the same batches and takes its own share.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from torch.utils.data import Dataset, Sampler

from hf_slu.core.context import as_turn
from hf_slu.core.errors import TooLongError
from hf_slu.core.record import Record
from hf_slu.data.edits.chance import Editor
from hf_slu.data.splitting import Split
from hf_slu.text.features import Featurizer, Utterance

from .collation import FeaturizedRow

POOL_ROWS = 512  # rows sorted together: enough to even out lengths, few enough to keep the order random


def _in_even_batches[Item](
    pool: list[Item], size: Callable[[Item], int], batch_size: int, order: random.Random
) -> list[Item]:
    """Reorder so that each run of `batch_size` items is of similar size. A remainder stays last."""
    whole = len(pool) - len(pool) % batch_size
    ranked = sorted(pool[:whole], key=size)
    starts = order.sample(range(0, whole, batch_size), whole // batch_size)
    return [item for start in starts for item in ranked[start : start + batch_size]] + pool[whole:]


class LabeledStream(Sampler):
    """Yields an epoch's rows themselves, because their lengths are known only once they are edited.

    Held-out rows first come at the end of `return_epoch`. Until then, repeats of others take their place.
    """

    def __init__(
        self,
        split: Split,
        return_epoch: int,
        featurizer: Featurizer,
        edits: Sequence[Editor],
        batch_size: int,
        seed: int,
        epoch: Callable[[], int],
    ) -> None:
        self.split = split
        self.return_epoch = return_epoch
        self.featurizer = featurizer
        self.edits = edits
        self.batch_size = batch_size
        self.seed = seed
        self.epoch = epoch

    def __len__(self) -> int:
        return sum(map(len, self.split))

    def __iter__(self) -> Iterator[FeaturizedRow]:
        (kept, held_out), epoch = self.split, self.epoch()
        generator = random.Random(f"{self.seed} {epoch}")
        if epoch < self.return_epoch:
            parts = [kept + generator.choices(kept, k=len(held_out))]
        else:
            parts = [kept, held_out] if epoch == self.return_epoch else [kept + held_out]
        pool_size = self.batch_size * max(1, POOL_ROWS // self.batch_size)
        for shuffled in [generator.sample(part, len(part)) for part in parts]:
            for start in range(0, len(shuffled), pool_size):
                pool = [self._edited(row, generator) for row in shuffled[start : start + pool_size]]
                yield from _in_even_batches(pool, lambda row: row.utterance.size, self.batch_size, generator)

    def _edited(self, row: Record, generator: random.Random) -> FeaturizedRow:
        edited = row
        for edit in self.edits:
            edited = edit(edited, generator)
        try:
            return self._featurized(edited)
        except TooLongError:  # the edits took the row past the encoder's window
            return self._featurized(row)

    def _featurized(self, row: Record) -> FeaturizedRow:
        featurized = FeaturizedRow(row)
        featurized.utterance = self.featurizer.read(as_turn(row))
        return featurized


class Passthrough(Dataset):
    """The data set behind a `LabeledStream`, whose keys are the rows."""

    def __init__(self, length: int) -> None:
        self.length = length

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, row: Any) -> Any:
        return row


class TextStream:
    """Batches of texts, going through all of them in a new order each time."""

    def __init__(self, texts: Sequence[str], featurizer: Featurizer, batch_size: int, key: str) -> None:
        self.texts = texts
        self.featurizer = featurizer
        self.batch_size = batch_size
        self.key = key
        self.pool_batches = max(1, POOL_ROWS // batch_size)
        self._pool: tuple[int, list[Utterance]] = (-1, [])
        self._order: tuple[int, list[str]] = (-1, [])

    def batch(self, step: int) -> list[Utterance]:
        number, place = divmod(step, self.pool_batches)
        if self._pool[0] != number:
            size = self.pool_batches * self.batch_size
            pool = [self.featurizer.read(self._text(at)) for at in range(number * size, (number + 1) * size)]
            order = random.Random(f"{self.key} pool {number}")
            self._pool = number, _in_even_batches(pool, lambda row: len(row.spans), self.batch_size, order)
        return self._pool[1][place * self.batch_size : (place + 1) * self.batch_size]

    def _text(self, position: int) -> str:
        epoch, index = divmod(position, len(self.texts))
        if self._order[0] != epoch:
            self._order = epoch, random.Random(f"{self.key} epoch {epoch}").sample(self.texts, len(self.texts))
        return self._order[1][index]
