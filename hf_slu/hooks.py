"""Register the models when transformers is imported, be that before or after this package."""

import importlib
import pkgutil
import sys
from pathlib import Path
from types import ModuleType

import wrapt


def register_with_transformers() -> None:
    prefix = f"{__package__}.models."
    unfinished = {"transformers"}
    unfinished |= {module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("models"))], prefix)}

    def after_import(module: ModuleType) -> None:
        unfinished.discard(module.__name__)
        # If one of the model modules is what imports transformers, wait for it, as registration needs it whole.
        if "transformers" not in unfinished and unfinished.isdisjoint(sys.modules):
            importlib.import_module(f"{prefix}registration")

    for name in sorted(unfinished):
        wrapt.register_post_import_hook(after_import, name)
