"""Put this folder's code beside a checkpoint, so that it also loads without the package."""

import json
import shutil
from pathlib import Path
from typing import Any

from transformers.dynamic_module_utils import get_relative_import_files

# Every Auto class is pointed at this module, because importing it is what registers `pipeline("slu")`.
ENTRY_MODULE = "registration"


def ship_code(folder: Path) -> None:
    entry = Path(__file__).with_name(f"{ENTRY_MODULE}.py")
    for source in map(Path, [entry, *get_relative_import_files(entry)]):
        if source.parent.resolve() != folder.resolve():
            shutil.copyfile(source, folder / source.name)


def write_auto_map(settings_file: Path, auto_map: dict[str, Any]) -> None:
    """Set it in the saved file. For a class that was loaded remotely, transformers has just written its own."""
    settings = json.loads(settings_file.read_bytes()) | {"auto_map": auto_map}
    settings_file.write_text(json.dumps(settings, indent=2, sort_keys=True) + "\n", "utf-8")


class PrivateByDefault:
    """A vocabulary and labels say much about their data, so a new repository is public only on request."""

    def push_to_hub(self, *args: Any, private: bool | None = None, **kwargs: Any) -> Any:
        return super().push_to_hub(*args, private=private is not False, **kwargs)  # type: ignore[misc]
