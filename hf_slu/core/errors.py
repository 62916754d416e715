"""The one exception for mistakes that a user can put right."""


class SLUError(ValueError):
    """Bad data or settings. The message names the cause and the cure, so no traceback is needed."""


class TooLongError(SLUError):
    """An utterance is longer than a model can read."""


def first_line(error: Exception) -> str:
    """Return the gist of another library's error, to quote in one of ours."""
    return str(error).strip().partition("\n")[0][:300]
