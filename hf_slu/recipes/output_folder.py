"""The output folder: a model in it is never lost, and a run that was cut short can go on."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from transformers.utils import CONFIG_NAME

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.staging import move_into_place
from hf_slu.hub.cards import Run, write_card
from hf_slu.text.features import PIECES_FILE, VOCABULARY_FILE
from hf_slu.text.fingerprints import Fingerprints

from .runner import Learner

WORK_FOLDER = ".training"
_RUN_FILE = "run.json"


class Output:
    """Work happens in a hidden folder inside the output, so the last step is a rename on one disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / WORK_FOLDER

    def check_free(self, overwrite: bool, resume: bool) -> None:
        if self.folder.is_file():
            raise SLUError(f"{self.folder} is a file. Name a folder for the model.")
        taken = self.folder.exists() and any(path != self.work for path in self.folder.iterdir())
        if not taken or (resume and (self.work / _RUN_FILE).exists()):
            return
        if not (self.folder / VOCABULARY_FILE).exists():
            raise SLUError(f"{self.folder} already holds other files. Choose a new or empty folder.")
        if not overwrite:
            raise SLUError(f"{self.folder} already holds a model. Choose another folder, or use --overwrite.")

    def begin(self, fingerprints: dict[str, str], resume: bool) -> None:
        """There is a fingerprint for each thing that decides the result."""
        run_file = self.work / _RUN_FILE
        if resume and run_file.exists():
            earlier = json.loads(run_file.read_bytes())
            if changed := [name for name, value in fingerprints.items() if earlier.get(name) != value]:
                raise SLUError(
                    f"The unfinished run in {self.folder} had other {' and '.join(changed)}. "
                    "Give the same again, or leave out --resume to start over."
                )
            return
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(parents=True)
        draft = self.work / "draft.json"
        draft.write_text(json.dumps(fingerprints), "utf-8")
        draft.replace(run_file)

    def finish(self, learner: Learner, run: Run, rows: Sequence[Record]) -> None:
        """Write the whole model aside, then move its files into place."""
        staged = self.work / "model"
        shutil.rmtree(staged, ignore_errors=True)
        learner.model.save_pretrained(staged)
        learner.tokenizer.save_pretrained(staged)
        write_card(staged, learner.model.config, run)
        Fingerprints(learner.model.name_or_path).add(rows).save(staged)
        move_into_place(staged, self.folder, CONFIG_NAME, [PIECES_FILE])
        shutil.rmtree(self.work)

    def drop_if_unused(self) -> None:
        """After a mistake that came before any checkpoint, leave nothing behind."""
        if self.work.exists() and not any(self.work.glob("*/*")):
            shutil.rmtree(self.work)
            if not any(self.folder.iterdir()):
                self.folder.rmdir()
