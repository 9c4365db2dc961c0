"""What scripts/train.py and scripts/eval.py share: Britz's flags and his two data files."""

import argparse
from pathlib import Path
from typing import Any

from textcnn_v1.cli.options import count, widths
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.named import POLARITY, mr_files, read_polar_files
from textcnn_v1.files import exists

_FILES = {
    "positive_data_file": "./data/rt-polaritydata/rt-polarity.pos",
    "negative_data_file": "./data/rt-polaritydata/rt-polarity.neg",
}
# Accepted so that old commands run. Placement is always soft, and never logged.
_PLACEMENT = {"allow_soft_placement": True, "log_device_placement": False}
_TRUTHS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


def parse_flags(description: str | None, **defaults: Any) -> argparse.Namespace:
    """Each flag has its default's type. Booleans are spelt --x, --nox or --x=False."""
    parser = argparse.ArgumentParser(description=description)
    for name, default in {**_FILES, **defaults, **_PLACEMENT}.items():
        details = {"default": default, "help": "default: %(default)s"}
        if isinstance(default, bool):
            parser.add_argument(f"--{name}", type=boolean, nargs="?", const=True, **details)
            parser.add_argument(f"--no{name}", dest=name, action="store_false")
        else:
            kinds: dict[type, Any] = {int: count, tuple: widths, float: float, str: str}
            parser.add_argument(f"--{name}", type=kinds[type(default)], **details)
    return parser.parse_args()


def boolean(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError(text)
    return _TRUTHS[text.lower()]


def read_polarity(flags: argparse.Namespace) -> Dataset:
    """His two files, blank lines included; the `mr` download if the default ones are absent."""
    paths = [Path(getattr(flags, name)) for name in _FILES]
    if paths == list(map(Path, _FILES.values())) and not any(map(exists, paths)):
        paths = list(mr_files())
    positive, negative = paths
    return Dataset(read_polar_files(positive, negative, "latin-1"), label_names=POLARITY)
