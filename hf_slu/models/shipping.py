"""Put the model's code beside a checkpoint, so that it also loads without the package.

transformers loads remote code only from one flat folder. So `hf_slu/text/words.py` is written as
`hf_slu_text_words.py`, a name that no file of the user's has, and its imports are rewritten to match.
"""

import json
import re
from pathlib import Path
from typing import Any

_PREFIX = "hf_slu_"
# Every Auto class is pointed at this module, because importing it is what registers `pipeline("slu")`.
ENTRY_MODULE = f"{_PREFIX}models_registration"
_OWN_IMPORT = re.compile(r"^from (?:hf_slu\.(?P<folder>\w+))?\.(?P<module>\w+) import", re.MULTILINE)


def ship_code(folder: Path) -> None:
    pending, written = [ENTRY_MODULE], set()
    while pending:
        if (name := pending.pop()) not in written:
            source = _flat_source(name)
            (folder / f"{name}.py").write_text(source, "utf-8")
            written.add(name)
            pending += [found["module"] for found in _OWN_IMPORT.finditer(source)]


def _flat_source(name: str) -> str:
    here = Path(__file__)
    if here.name.startswith(_PREFIX):  # this is already a checkpoint's copy
        return here.with_name(f"{name}.py").read_text("utf-8")
    folder, _, module = name.removeprefix(_PREFIX).partition("_")
    source = (here.parents[1] / folder / f"{module}.py").read_text("utf-8")
    return _OWN_IMPORT.sub(lambda found: f"from .{_PREFIX}{found['folder'] or folder}_{found['module']} import", source)


def write_auto_map(settings_file: Path, auto_map: dict[str, Any]) -> None:
    """Set it in the saved file. For a class that was loaded remotely, transformers has just written its own."""
    settings = json.loads(settings_file.read_bytes()) | {"auto_map": auto_map}
    settings_file.write_text(json.dumps(settings, indent=2, sort_keys=True) + "\n", "utf-8")
