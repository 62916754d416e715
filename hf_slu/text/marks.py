"""Marks at the edges of values, such as those of `50%`, `C#` and `.NET`."""

import regex

from .words import fold

# These also end sentences and clauses, so a value that has one says nothing about other values.
SENTENCE_MARKS = ".,;:!?…。、，！？؟،।"
_EDGES = regex.compile(r"([\p{P}\p{S}]*+)(.*?)([\p{P}\p{S}]*)", regex.DOTALL)
_RUN = r"\p{N}+|[\p{L}\p{M}]+"
_FIRST_WORD, _LAST_WORD = regex.compile(_RUN), regex.compile(_RUN, regex.REVERSE)
_ENCLOSING = set("\"'“”‘’()[]{}«»")


def split_marks(value: str) -> tuple[str, str, str]:
    """Return the marks before the value's words, those words, and the marks after them."""
    if value[:1].isalnum() and value[-1:].isalnum():
        return "", value, ""
    return _EDGES.fullmatch(value).groups()


def opening_shape(marks: str, words: str) -> str:
    return fold(marks) + _word_class(_FIRST_WORD.match(words), marks)


def closing_shape(words: str, marks: str) -> str:
    return _word_class(_LAST_WORD.match(words), marks) + fold(marks)


def shapes_of(value: str) -> list[str]:
    """`C#` stands for any word before `#`, and `14"` for any number before `"`. `Rd.` stands only for itself."""
    opening, words, closing = split_marks(value)
    shapes = [opening and opening_shape(opening, words), closing and closing_shape(words, closing)]
    return [shape for shape in shapes if any(map(str.isalnum, shape))]


def _word_class(found: regex.Match[str] | None, marks: str) -> str:
    word = found[0].lower() if found else ""
    if not word or not set(marks).isdisjoint(SENTENCE_MARKS):
        return word
    if word.isdigit():
        return "<number>"
    return "<word>" if _ENCLOSING.isdisjoint(marks) else word
