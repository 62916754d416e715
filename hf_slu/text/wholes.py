"""Find wholes: numbers, amounts, times, addresses and codes, which are several words to a tagger and one to a user."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from .number_words import HAN_NUMBER, NUMBER_WORDS, SPELLED_NUMBERS, SPOKEN_SEQUENCE
from .words import is_han_or_kana, without_unspaced

_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
_ALNUM = rf"[{_LETTER}\d]"
_QUANTITY = rf"\d[\d.,:]*+{_LETTER}*+"  # such as 5kg and 7:30pm
EMAIL = rf"(?<![{_ALNUM}_])[{_ALNUM}_][{_ALNUM}_.+'%-]*+@{_ALNUM}[{_ALNUM}-]*+(?:\.[{_ALNUM}-]++)+"

_PATTERNS = {
    "email": [EMAIL],
    "url": [
        r"(?:https?://|www\.)[!-~]*[a-z\d/=#_-]",
        rf"(?<![{_ALNUM}.-])[a-z\d-]++(?:\.[a-z\d-]+)*\.(?:com|org|net|edu|gov|io|co\.[a-z]{{2}})\b(?:/[!-~]*\w)?",
    ],
    # A chain such as 1,2,3 is a list.
    "number": [
        r"(?<!\d[.,]?)(?:\d{1,3}(?:[.,'’٬]\d{2,3})+(?:[.,٫]\d+)?|\d+[.,٫]\d+|\d+(?:\.\d+){2,})(?![.,]?\d)",
        r"(?<![^\s\0])\.\d+",
    ],
    "sign": [rf"(?<![{_ALNUM}%°)-])[-+−–±]\p{{Sc}}?\.?\d+"],
    "currency": [r"\p{Sc}\.?\d+", r"\d+\s?\p{Sc}(?!\d)"],
    "percent": [r"\d+\s?[%％٪‰]"],
    "time": [r"\d+(?:[:：]\d\d)+", r"\b\d\d?h\d\d\b"],
    # In German, "am" opens the day.
    "meridiem": [r"\d+\s?[ap](?:\.m\.?|m\b(?!\s+(?:\d|\w*(?:tag|woch|morgen|abend))(?<=am\s+\w+)))"],
    "date": [r"(?<!\d)\d++(?:[-/]\d++){2,}"],
    "phone": [r"(?:\+\d{1,3}|\(\d{2,4}\))(?:[ -]?\(?\d{1,4}\)?){2,}(?<=\d)", r"\b\d{3,4}(?:[ -]\d{3,4}){2,}\b"],
    "ordinal": [r"\d+(?:st|nd|rd|th)\b"],
    "unit": [rf"(?<!\d)\d++{_LETTER}+"],
    # Its classes have both cases, and folding them would take as long as all other patterns.
    "code": [
        rf"(?-i:(?<![{_ALNUM}_])(?!{_QUANTITY}(?:[-/]{_QUANTITY}|-{_LETTER}++)?(?![{_ALNUM}_-]))"
        rf"(?=[{_ALNUM}-]*[\d_])(?=[\d_-]*{_LETTER}){_ALNUM}++(?:[-_]{_ALNUM}++)*)"
    ],
    "spelled number": SPELLED_NUMBERS,
    "range": [r"(?<!\d)\d++[-–/]\d+"],
    "spaced thousands": [r"\b\d{1,3}(?:\s\d{3})+\b"],
    "spoken sequence": [SPOKEN_SEQUENCE],
}
KINDS = tuple(_PATTERNS)
# These may also be two values, as in "9-17" or "two twenty ounce cokes".
DIVISIBLE_KINDS = ("range", "spaced thousands", "spoken sequence")
_JOINING_WORDS = NUMBER_WORDS | {"am", "pm"}


class Whole(NamedTuple):
    start: int
    end: int
    kind: str


def find_wholes(text: str) -> list[Whole]:
    """Return them in order. They may overlap, as the sign and the number of -1.5 do."""
    masked = without_unspaced(text)  # a whole may stand right beside such characters
    wholes = [Whole(one.start(), one.end(), kind) for kind, pattern in _compiled() for one in pattern.finditer(masked)]
    if masked != text:
        wholes += [Whole(one.start(), one.end(), "spelled number") for one in regex.finditer(HAN_NUMBER, text)]
    return sorted(wholes)


def may_cut_whole(text: str, position: int) -> bool:
    """A quick test that is false for most edges of slots, and never for one within a whole."""
    before, after = text[:position], text[position:]
    if not (before and after):
        return False
    left, right = before.rstrip(" ").rpartition(" ")[2], after.lstrip(" ").partition(" ")[0]
    if before[-1] == " " or after[0] == " ":
        return not (_is_plain_word(left) or _is_plain_word(right))
    return not _is_plain_word(left + right)


@lru_cache(maxsize=2**12)
def _is_plain_word(chunk: str) -> bool:
    word = chunk.rstrip(".,!?").lower()
    return word.isalpha() and not is_han_or_kana(max(word)) and word not in _JOINING_WORDS


@cache
def _compiled() -> list[tuple[str, regex.Pattern[str]]]:
    flags = regex.V1 | regex.IGNORECASE
    return [(kind, regex.compile(pattern, flags)) for kind, patterns in _PATTERNS.items() for pattern in patterns]
