"""What the package tells its user while it works."""

import sys


def say(message: str) -> None:
    """Stdout is kept for results."""
    print(message, file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
