"""Remember which utterances a model was trained on, without keeping their text."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record

from .words import wording

FINGERPRINTS_FILE = "slu_fingerprints.json"


def fingerprint(key: str) -> int:
    return zlib.crc32(key.encode())


class Fingerprints:
    """Checksums of the labeled utterances and of their words. They stay in a model's folder, and are not pushed."""

    def __init__(self, folder: str | Path | None = None) -> None:
        path = Path(folder or "", FINGERPRINTS_FILE)
        try:
            saved = json.loads(path.read_bytes()) if folder and path.is_file() else {}
        except ValueError:
            raise SLUError(f"{path} is cut short or damaged. Delete it; the model works without it.") from None
        self.utterances: set[int] = set(saved.get("utterances", ()))
        self.words: set[int] = set(saved.get("words", ()))

    def add(self, rows: Iterable[Record]) -> "Fingerprints":
        for key in {wording(row["text"]) for row in rows if not row.get("synthetic")}:
            self.utterances.add(fingerprint(key))
            self.words.update(map(fingerprint, key.split(" ")))
        return self

    def has_utterance(self, text: str) -> bool:
        return fingerprint(wording(text)) in self.utterances

    def has_word(self, word: str) -> bool:
        return fingerprint(word) in self.words

    def save(self, folder: Path) -> None:
        content = {"utterances": sorted(self.utterances), "words": sorted(self.words)}
        (folder / FINGERPRINTS_FILE).write_text(json.dumps(content), "utf-8")
