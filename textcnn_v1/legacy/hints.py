"""What a user can tell us about a legacy model, where its files do not."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from textcnn_v1.errors import require

SIDES = ("front", "end")
HINT_CHOICES = {"case": ("lower", "keep"), "pad": SIDES, "cut": SIDES, "repeats": ("keep", "skip")}


@dataclass(frozen=True)
class Hints:
    vocab: Path | None = None
    labels: str | Sequence[str] | None = None  # Names, "a,b", or a file of names.
    vocab_encoding: str | None = None  # Of text lists.
    input: str | None = None  # The tensor of ids; or "a,b" for several that take the same.
    output: str | None = None

    # Text rules; docs/legacy.md describes each.
    tokenizer: str | Callable[[str], Iterable[str]] | None = None
    split_at: str | None = None
    case: str | None = None
    id_offset: int | None = None
    repeats: str | None = None
    unknown_id: int | str | None = None
    pad_id: int | None = None
    pad: str | None = None
    cut: str | None = None
    length: int | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None or (name, value) == ("unknown_id", "drop"):
                continue
            if name in HINT_CHOICES:
                require(self, name, value in HINT_CHOICES[name], " or ".join(HINT_CHOICES[name]))
            elif name in ("id_offset", "unknown_id", "pad_id", "length"):
                least, other = int(name == "length"), " or drop" * (name == "unknown_id")
                whole = isinstance(value, Integral) and least <= int(value) < 2**31
                require(self, name, whole, f"a whole number from {least}{other}")
                object.__setattr__(self, name, int(value))  # NumPy's have no place in JSON.
            elif name in ("input", "output", "split_at"):
                require(self, name, isinstance(value, str), "a string")


NO_HINTS = Hints()
