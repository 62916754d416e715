"""Run a user's regexes, and never for long."""

from functools import lru_cache

import regex

from hf_slu.core.errors import SLUError

from .words import Span, split_words

_SECONDS = 1.0
_PROBE_SECONDS, _PROBE_LENGTH = 0.1, 64  # a sound pattern needs microseconds, and one that backtracks needs years


@lru_cache(maxsize=2**10)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Ignore case, unless that makes the pattern ambiguous and so slow, as it does `([a-z]|[A-Z])+`."""
    caseless = regex.compile(pattern, regex.IGNORECASE)
    return regex.compile(pattern) if _backtracks(caseless) else caseless


def check_speed(slot: str, pattern: str) -> None:
    if _backtracks(compile_pattern(pattern)):
        raise SLUError(f"The regex {pattern!r:.80} of {slot!r} takes too long on ordinary texts. Simplify it.")


def find_matches(pattern: str, text: str) -> list[Span]:
    """Return the matches that consist of whole words."""
    try:
        found = [match.span() for match in compile_pattern(pattern).finditer(text, timeout=_SECONDS)]
    except TimeoutError:
        raise SLUError(f"The regex {pattern!r:.80} takes too long on {text[:40]!r}. Simplify it.") from None
    edges = {edge for span in split_words(text) for edge in span} if found else set()
    return [(start, end) for start, end in found if start < end and start in edges and end in edges]


def _backtracks(pattern: regex.Pattern[str]) -> bool:
    """Try long runs that the pattern may match, followed by a character that it will not."""
    own_characters = sorted(set(pattern.pattern) - set("()[]{}|*+?^$\\"))[:20]
    try:
        for run in ["a", "A", "1", " ", "ab ", "a1", "1 ", *own_characters]:
            pattern.search(run * _PROBE_LENGTH + "\0\n\0", timeout=_PROBE_SECONDS)
    except TimeoutError:
        return True
    return False
