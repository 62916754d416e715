"""A user's overrides of a recipe."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from hf_slu.core.errors import SLUError


class Settings:
    """Hands each override to whatever has a field of its name, and notices those that nothing took."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self.values = dict(values or {})
        self._taken: set[str] = set()

    def get(self, name: str, default: Any) -> Any:
        self._taken.add(name)
        value = self.values.get(name, default)
        # transformers accepts a value of any type, and fails much later or not at all.
        if isinstance(default, int | float) and not isinstance(value, int | float | None):
            raise SLUError(f"The setting {name} needs a value like {json.dumps(default)}, not {value!r}.")
        return value

    def for_fields(self, owner: Any) -> dict[str, Any]:
        """Return the overrides of a dataclass's fields."""
        return {one.name: self.get(one.name, one.default) for one in fields(owner) if one.name in self.values}

    def check_all_taken(self) -> None:
        if unknown := sorted(self.values.keys() - self._taken):
            raise SLUError(f"There is no setting {', '.join(map(repr, unknown))} here. See docs/recipes.md.")
