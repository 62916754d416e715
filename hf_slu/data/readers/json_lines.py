"""JSON Lines: a record, or a row of a table, on each line."""

import json
from collections.abc import Iterable

from hf_slu.core.errors import SLUError
from hf_slu.data.tables.rows import Rows


def rows(lines: Iterable[tuple[str, str]]) -> Rows:
    for where, line in lines:
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deep" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            raise SLUError(f"{where}: not valid JSON: {cause}. Each line must be one whole object.") from None
        if not isinstance(row, dict | str):
            raise SLUError(f'{where}: expected an object such as {{"text": ...}}, found {line.strip():.40}.')
        yield where, {"text": row} if isinstance(row, str) else row


def opens_with_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
