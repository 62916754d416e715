"""What a table's cell can hold besides a string."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

from hf_slu.data.notation.tags import TAG

_LIST = re.compile(r"\[\s*(['\"{\d].*)?\]", re.DOTALL)


def as_list(cell: Any) -> list[Any] | None:
    """Return the list in a cell, also one that pandas or `json` wrote as a string."""
    if isinstance(cell, str) and _LIST.fullmatch(cell.strip()):
        try:
            cell = ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            return None
    return cell if isinstance(cell, list) else None


def items(cell: Any) -> list[Any]:
    """Return a list's items, a string's words, or the cell itself as the one item."""
    if (listed := as_list(cell)) is not None:
        return listed
    return cell.split() if isinstance(cell, str) else [] if cell is None else [cell]


def hold_spans(cells: Sequence[Any]) -> bool:
    return _mostly([isinstance(item, Mapping) and "start" in item for cell in cells[:50] for item in items(cell)])


def hold_tags(cells: Sequence[Any]) -> bool:
    return _mostly([isinstance(item, str) and bool(TAG.fullmatch(item)) for cell in cells[:50] for item in items(cell)])


def _mostly(verdicts: list[bool]) -> bool:
    """A few bad items must not hide a column. They are named when their rows are read."""
    return sum(verdicts) > 0.8 * len(verdicts)
