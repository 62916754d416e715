"""Write files so that a crash or a kill never leaves a part that is read as a whole."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .errors import explaining_full_disk


@contextlib.contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """Yield a temporary folder on the target's disk. It is hidden, so that no reader takes what a kill leaves."""
    with explaining_full_disk(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".hf-slu-", dir=target.parent) as folder:
            yield Path(folder)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """The file appears whole or not at all."""
    with scratch_beside(path := path.resolve()) as scratch:
        with (scratch / "draft.part").open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
        _keep_mode(path, scratch / "draft.part")
        (scratch / "draft.part").replace(path)


def move_into_place(staged: Path, folder: Path, key: str, optional: Sequence[str] = ()) -> list[Path]:
    """Nothing loads without the file `key`, so it goes first and comes last. The new set may lack `optional` files."""
    folder.mkdir(exist_ok=True)
    files = sorted(staged.iterdir(), key=lambda path: path.name == key)
    for path in files:
        _keep_mode(folder / path.name, path)
    for name in (key, *optional):
        (folder / name).unlink(missing_ok=True)
    return [path.replace(folder / path.name) for path in files]


def _keep_mode(old: Path, new: Path) -> None:
    if old.exists():
        shutil.copymode(old, new)
