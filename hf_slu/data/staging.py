"""Replace a folder's files by a new set, so that a crash never leaves a mix that loads."""

from collections.abc import Sequence
from pathlib import Path


def move_into_place(staged: Path, folder: Path, key: str, optional: Sequence[str]) -> list[Path]:
    """Nothing loads without the file `key`, so it goes first and comes last. The new set may lack `optional` files."""
    folder.mkdir(exist_ok=True)
    for name in (key, *optional):
        (folder / name).unlink(missing_ok=True)
    return [path.replace(folder / path.name) for path in sorted(staged.iterdir(), key=lambda path: path.name == key)]
