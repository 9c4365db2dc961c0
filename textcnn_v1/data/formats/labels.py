"""From labels as people store them to clean names. Files and Python callers share these rules."""

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from textcnn_v1.errors import TextCNNError

type Names = tuple[str, ...]

FLAGS = {"0": False, "1": True, "false": False, "true": True}
_MISSING = re.compile(r"|(?i:nan|null|#?n/a)|NaT|<NA>|\\N|#(DIV/0|VALUE|REF|NUM|NULL)!|#NAME\?")
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,30})(\.\d*)?([eE][-+]\d\d)?")
_LIST = re.compile(r"(?s)\[(.*)\]|\{(.*)\}|\((|.*[,'].*)\)|set\(()\)|array\(\[(.*)\].*\)")
_ITEM = re.compile(r"""(?s)u?('(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*")|([^\s,][^,]*)""")
_NUMBERS = re.compile(r"(\s*(-?\d[\d.e+]*+|True|False|nan))+\s*")


def label_name(spelling: str) -> str:
    """`1.0` is `1`, and a mark for a missing value is ""."""
    name = unicodedata.normalize("NFC", " ".join(spelling.split()))
    if _DECIMAL.fullmatch(name) and (number := Decimal(name)) == int(number):
        return str(int(number))
    return "" if _MISSING.fullmatch(name) else name


def respelt(labels: Sequence[str]) -> tuple[str, ...]:
    """A model's labels as data names them. An older or a legacy one may have `1.0` for `1`."""
    names = tuple(label_name(label) or label for label in labels)
    return names if len(set(names)) == len(names) else tuple(labels)


class LabelBook:
    """The labels met so far, and where. A second spelling of one is refused."""

    def __init__(self, how_to_split: str) -> None:
        self.how_to_split = how_to_split
        self.places: dict[str, str] = {}
        self._spellings: dict[str, str] = {}

    def read(
        self, cells: Mapping[str, int], place: Callable[[int], str], separator: str | None = None
    ) -> dict[str, Names | None]:
        """The names in a column's distinct cells, given with their first rows. None is no label."""
        names = {cell: label_name(cell) for cell in cells}
        present = [cell for cell in cells if names[cell]]
        lists = {cell: match for cell in present if (match := _LIST.fullmatch(cell.strip()))}
        if separator == "" or len(lists) < len(present):  # `[deleted]` alone may be a name.
            sure = r"""['"]|^\W*$""" if separator == "" else r"""[,'"]|^[\W\d]*$"""
            lists = lists if any(re.search(sure, cell.strip()) for cell in lists) else {}
        found: dict[str, list[str]] = {cell: [names[cell]] for cell in cells}
        for cell in present:
            if cell in lists:
                found[cell] = _items("".join(lists[cell].groups("")), place(cells[cell]))
            elif separator:
                found[cell] = [label_name(s) for s in cell.split(separator) if s.strip()]
        if separator is None:
            self._refuse_joined({names[c]: cells[c] for c in present if c not in lists}, place)

        flags = [c for c in present if all(name.lower() in FLAGS for name in found[c])]
        sizes = {len(found[cell]) for cell in flags if not re.search("['\"]", cell)}
        if flags == present and len(sizes) == 1 and min(sizes) > 1:  # Vectors: positions name them.
            found |= {
                c: [str(i) for i, n in enumerate(found[c]) if FLAGS[n.lower()]] for c in flags
            }
        for cell in flags:
            if len(set(found[cell])) < len(found[cell]):
                problem = "lists a label twice. Vectors of 0 and 1 must all have one length."
                raise TextCNNError(f"{place(cells[cell])} {problem}")
        return {cell: self.enter(found[cell], place(row)) for cell, row in cells.items()}

    def enter(self, names: list[str], place: str) -> Names | None:
        for name in filter(None, names):
            self.places.setdefault(name, place)
            gist = re.sub(r"(?<=.)\.$", "", unicodedata.normalize("NFKC", name).casefold())
            if (first := self._spellings.setdefault(gist, name)) != name:
                raise TextCNNError(
                    f"{place} has the label {name!r}, and {self.places[first]} has {first!r}. They "
                    "differ only in case or typing. Spell them the same, or give them other names."
                )
        return tuple(dict.fromkeys(names)) if all(names) else None

    def _refuse_joined(self, rows: dict[str, int], place: Callable[[int], str]) -> None:
        """`8,20` is not a class, and neither is `food price` beside `food` and `price`."""
        pieces = {name: set(re.split(r"\s*[,;|]\s*", name)) for name in rows}
        counts = Counter(piece for group in pieces.values() for piece in group)
        for name, row in rows.items():
            words = set(re.split("[ +/]", name))
            shared = len(pieces[name]) > 1 and any(counts[piece] > 1 for piece in pieces[name])
            if shared or (words != {name} and words <= rows.keys()) or _is_numbers(name):
                problem = f"has the label {name!r:.80}, which looks like several."
                raise TextCNNError(f"{place(row)} {problem} {self.how_to_split}")


def _is_numbers(name: str) -> bool:
    return re.fullmatch(r"-?\d+([ ,;|]+-?\d+)+", name) is not None


def _items(inside: str, place: str) -> list[str]:
    """The names in a list as JSON, Python or NumPy writes it, or as people type it."""
    items = []
    for quoted, bare in _ITEM.findall(re.sub(r"np\.\w+\((.*?)\)(?=,|$)", r"\1", inside)):
        try:
            if re.match(r"""['":\[{]|\.\.\.""", bare) or " ... " in bare:
                raise ValueError
            if quoted:
                items.append((json.loads if quoted[0] == '"' else ast.literal_eval)(quoted))
            else:
                items += bare.split() if _NUMBERS.fullmatch(bare) else [bare * (bare != "None")]
        except ValueError, SyntaxError:
            problem = 'has a label that is no name, number or list such as ["a", "b"].'
            raise TextCNNError(f"{place} {problem}") from None
    return [label_name(item) for item in items]
