"""The one exception for mistakes that a user can put right."""

import contextlib
import re
from collections.abc import Iterator

# How the system, safetensors and torch report a write that found no room.
_NO_ROOM = re.compile("No space left on device|quota exceeded|File too large|file write failed|unexpected pos", re.I)


class SLUError(ValueError):
    """Bad data or settings. The message names the cause and the cure, so no traceback is needed."""


class TooLongError(SLUError):
    """An utterance is longer than a model can read."""


def first_line(error: Exception) -> str:
    """Return the gist of another library's error, to quote in one of ours."""
    return str(error).strip().partition("\n")[0][:300]


@contextlib.contextmanager
def explaining_full_disk(target: object, cure: str = "try again") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has an exception of its own
        if _NO_ROOM.search(str(error.__cause__ or error)):
            raise SLUError(f"Cannot write to {target}: the disk is full. Free some space, and {cure}.") from error
        raise
