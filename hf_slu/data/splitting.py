"""Divide rows so that no utterance is on both sides."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from hf_slu.core.record import Record, SlotType, real_rows
from hf_slu.text.fingerprints import identity

from .record_checks import frame

_SHARE, _SHARE_OF_MANY, _MANY, _MOST = 0.15, 0.1, 400, 200
_KEPT_FOR_EACH_LABEL, _MIN_VALIDATION = 2, 10


class Split(NamedTuple):
    kept: list[Record]
    held_out: list[Record]


def unseen_rows(
    candidates: Sequence[Record], trained: Sequence[Record], is_known: Callable[[Record], bool] = lambda row: False
) -> list[Record]:
    keys = set(map(identity, trained)) if candidates else set()
    return [row for row in candidates if identity(row) not in keys and not is_known(row)]


def for_calibration(
    rows: Sequence[Record], validation: Sequence[Record], is_known: Callable[[Record], bool] = lambda row: False
) -> tuple[Split, list[Record]]:
    """Return a split of `rows`, and rows to calibrate on: new validation rows or, without enough, the held-out ones."""
    unseen = unseen_rows(validation, rows, is_known)
    if len(unseen) >= _MIN_VALIDATION:
        return Split(list(rows), []), unseen
    split = set_aside(rows, is_known)
    return split, split.held_out


def set_aside(rows: Sequence[Record], is_known: Callable[[Record], bool] = lambda row: False) -> Split:
    """Hold out some rows that the model has not seen in any form, and leave each label enough to be learned."""
    groups = _by_identity(real_rows(rows))
    varied = {frame(row) for row in rows if row.get("synthetic")}
    left = Counter(label for group in groups.values() for label in _labels(group))
    wanted = min(_SHARE * len(groups), max(_SHARE * _MANY, _SHARE_OF_MANY * len(groups)), _MOST)
    chosen: dict[str, Record] = {}
    for key, group in groups.items():
        if len(chosen) + 1 > wanted:
            break
        labels, row = _labels(group), group[0]
        spare = all(left[label] > _KEPT_FOR_EACH_LABEL for label in labels)
        if spare and frame(row) not in varied and not is_known(row):
            left.subtract(labels)
            chosen[key] = row
    return _divide(rows, set(chosen))


def folds(rows: Sequence[Record], count: int, seed: int = 0) -> list[Split]:
    """Deal each intent's real rows out in turn. Synthetic rows are left out, as they may vary the test rows."""
    real = real_rows(rows)
    groups = _by_identity(real, seed)
    keys = sorted(groups, key=lambda key: groups[key][0]["intent"] or "")
    return [_divide(real, set(keys[fold::count])) for fold in range(count)]


def _by_identity(rows: Sequence[Record], seed: int = 0) -> dict[str, list[Record]]:
    """Group the rows, in a random order that does not depend on theirs."""
    groups = defaultdict(list)
    for row in rows:
        groups[identity(row)].append(row)
    return dict(sorted(groups.items(), key=lambda item: hashlib.sha256(f"{seed} {item[0]}".encode()).digest()))


def _labels(rows: Sequence[Record]) -> set[Hashable]:
    return {label for row in rows for label in (row["intent"], *map(SlotType.of, row["slots"]))}


def _divide(rows: Sequence[Record], held_out: set[str]) -> Split:
    split = Split([], [])
    for row in rows:
        split[identity(row) in held_out].append(row)
    return split
