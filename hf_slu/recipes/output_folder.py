"""The output folder: a model in it is never lost, and a run that was cut short can go on."""

import contextlib
import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from hf_slu.core.errors import SLUError
from hf_slu.core.files import move_into_place
from hf_slu.core.folders import CONFIG_FILE, PIECES_FILE, is_checkpoint
from hf_slu.core.record import Record
from hf_slu.hub.cards import RunSummary, write_card
from hf_slu.models.loading import Checkpoint
from hf_slu.models.saving import check_model_folder
from hf_slu.text.fingerprints import Fingerprints
from hf_slu.training.hardware import processes

WORK_FOLDER = ".training"
_RUN_FILE = "run.json"


class OutputFolder:
    """Work happens in a hidden folder inside the output, so the last step is a rename on one disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / WORK_FOLDER

    def check_free(self, overwrite: bool, resume: bool) -> None:
        check_model_folder(self.folder)
        taken = self.folder.exists() and any(path != self.work for path in self.folder.iterdir())
        if not taken or (resume and (self.work / _RUN_FILE).exists()):
            return
        if not (is_checkpoint(self.folder) or (self.work / _RUN_FILE).exists()):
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

    def finish(self, checkpoint: Checkpoint, summary: RunSummary, rows: Sequence[Record]) -> None:
        """Write the whole model aside, then move its files into place."""
        (model, tokenizer), staged = checkpoint, self.work / "model"
        shutil.rmtree(staged, ignore_errors=True)
        model.save_pretrained(staged)
        tokenizer.save_pretrained(staged)
        Fingerprints(model.name_or_path).add(rows).save(staged)
        move_into_place(staged, self.folder, CONFIG_FILE, [PIECES_FILE])
        write_card(self.folder, model.config, summary)
        shutil.rmtree(self.work)

    @contextlib.contextmanager
    def dropped_after_early_mistake(self) -> Iterator[None]:
        """After a mistake that came before any checkpoint, leave nothing behind."""
        try:
            yield
        except SLUError:
            if processes().is_main_process and not any(self.work.glob("*/*")):
                shutil.rmtree(self.work)
                if not any(self.folder.iterdir()):
                    self.folder.rmdir()
            raise
