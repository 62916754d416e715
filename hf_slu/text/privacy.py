"""What is never stored as text, because checkpoints get shared: long numbers and e-mail addresses."""

import hashlib

import regex

from .wholes import EMAIL

# Six digits or more, also in groups, as phone and card numbers are written.
_PRIVATE = regex.compile(rf"{EMAIL}|\d(?:[\s().-]{{0,2}}\d){{5,}}", regex.V1)
_HIDDEN = "[hidden "


def has_private_data(text: str) -> bool:
    return _PRIVATE.search(text) is not None


def without_private_data(text: str) -> str:
    """Put `0@0` in place of each address, and `0` in place of each long number."""
    return _PRIVATE.sub(lambda found: "0@0" if "@" in found[0] else "0", text)


def hidden(word: str, digits: int = 6) -> str:
    """Return a checksum to store in the word's place. By default it is so short that many words fit it."""
    return f"{_HIDDEN}{hashlib.sha256(word.encode(errors='replace')).hexdigest()[:digits]}]"


def is_hidden(entry: str) -> bool:
    return entry.startswith(_HIDDEN)
