"""From labels as files spell them to clean names."""

import ast
import json
import re
import unicodedata
from typing import Any

from textcnn_v1.data.formats.source import Label, Source
from textcnn_v1.errors import TextCNNError

_LIST = re.compile(r"""\[\s*(["'].*["']|[\d\s,]*)\s*\]""")


class LabelBook:
    """The labels met so far. Equal ones share a tuple, and a second spelling is refused."""

    def __init__(self) -> None:
        self._names: dict[Label, tuple[str, ...]] = {}
        self._first: dict[str, tuple[str, str]] = {}  # By `gist`: first spelling and place.

    def names(self, label: Label, file: str, line: int) -> tuple[str, ...]:
        if label not in self._names:
            spellings = [label] if isinstance(label, str) else label
            names = (self._name(spelling, file, line) for spelling in spellings)
            self._names[label] = tuple(dict.fromkeys(names))
        return self._names[label]

    def _name(self, spelling: str, file: str, line: int) -> str:
        name = unicodedata.normalize("NFC", " ".join(spelling.split()))
        if not name:
            raise TextCNNError(f"{file}: line {line} has no label. Add one, or remove the line.")
        first, place = self._first.setdefault(gist(name), (name, f"{file}, line {line}"))
        if name != first:
            how = "case" if name.casefold() == first.casefold() else "how they are typed"
            raise TextCNNError(
                f"{file}: the labels {name!r} (line {line}) and {first!r} ({place}) differ only "
                f"in {how}. Spell them the same, or give them different names."
            )
        return name


def gist(name: str) -> str:
    """The same for `good`, `Good`, `good.` and full-width letters, and for `1` and `1.0`."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"(?<=.)\.0*$", "", name)


def label_from_value(value: Any, source: Source, line: int) -> Label:
    """A JSON value: a string, a number, true or false, or a list of those."""
    if not isinstance(value, list):
        return _spelling(value, source, line)
    names = tuple(_spelling(item, source, line) for item in value)
    if len(set(names)) < len(names):
        raise source.error(
            f"line {line} lists a label twice. List the names that apply, not a 0 or 1 for each."
        )
    return names


def label_from_cell(cell: str, plural: bool, source: Source, line: int) -> Label:
    """A table's cell: one name, a list in brackets, or, under a plural heading, `a, b`."""
    if "[" in cell and _LIST.fullmatch(cell.strip()):
        try:
            value = ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError) as error:
            raise source.error(f'line {line}: write a list of labels as ["a", "b"].') from error
        return label_from_value(value, source, line)
    if plural:
        return tuple(name for name in re.split("[,;|]", cell) if name.strip()) or ""
    return cell


def _spelling(value: Any, source: Source, line: int) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:  # NaN is how pandas marks a missing value.
        return ""
    if not isinstance(value, int | float):
        raise source.error(f"line {line}: a label is a string, a number or a list of those.")
    return json.dumps(value).removesuffix(".0")
