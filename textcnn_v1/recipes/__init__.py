"""The ingredients of training: one hook a file, with its settings, its variables and its reason.

A hook's fields are its settings, which a preset's `recipe` gives. It takes part if any of them is
set, or if it has none. To add an ingredient, add its file and its line in a preset.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from typing import Any

from textcnn_v1.errors import TextCNNError
from textcnn_v1.hooks import Hook


def hooks_for(recipe: Mapping[str, Any]) -> list[Hook]:
    hooks, left = [], {name: value for name, value in recipe.items() if value}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        for kind in vars(import_module(module.name)).values():
            if isinstance(kind, type) and issubclass(kind, Hook) and kind.__module__ == module.name:
                names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
                if (own := {name: left.pop(name) for name in names if name in left}) or not names:
                    hooks.append(kind(**own))
    if left:
        raise TextCNNError(f"No hook in recipes/ has the setting {min(left)!r}.")
    return hooks
