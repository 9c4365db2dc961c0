"""The stand-ins for public files: each is read exactly, or refused with a way forward."""

import bz2
import gzip
import json
import shutil
from compression import zstd

import pytest

from tests.shared import INPUTS
from textcnn_v1.cli import reading
from textcnn_v1.cli.main import build_parser
from textcnn_v1.errors import TextCNNError

CASES = json.loads((INPUTS / "exact" / "expected.json").read_bytes())
# What we refuse, with the options that the message has to name, and that then have to work.
SETTLED_BY = {
    "bare-quotes.tsv": ["--quote", "none"],
    "label-like-a-heading.tsv": ["--header", "none"],
    "no-label-column.csv": ["--label-column", "keyword"],
    "missing-marks.csv": ["--skip-unlabelled"],
    "parallel": ["--labels-from", "parallel/train_labels.txt"],
    "label-numbers.tsv": ["--label-separator", ","],
    "predict/prose-with-commas.csv": ["--header", "none"],
    "predict/a-text-called-text.csv": ["--header", "none"],
    "predict/one-column.csv": ["--header", "1"],
    "predict/two-label-columns.txt": ["--text-column", "1"],
}
SAVED_AS = {
    "as it is": ("", bytes),
    "Windows": ("", lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")),
    "old Mac": ("", lambda content: content.replace(b"\n", b"\r")),
    "no last line end": ("", lambda content: content.removesuffix(b"\n")),
    "blank lines at the end": ("", lambda content: content + b"\n\n"),
    "gzip": (".gz", gzip.compress),
    "bzip2": (".bz2", bz2.compress),
    "Zstandard": (".zst", zstd.compress),
}


def read(case, data, options):
    parsers = build_parser()[1]
    if "labels" not in case:
        return list(reading.texts(parsers["predict"].parse_args(["RUN", *data, *options])))
    examples = reading.read_data(parsers["data"].parse_args([*data, *options])).train
    labels = [list(names) if examples.multi_label else names[0] for names in examples.labels]
    return list(zip(examples.texts, labels, strict=True))


def test_every_case_is_here():
    assert len(CASES) == 33
    assert all(CASES[name]["may_refuse"] for name in SETTLED_BY)


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", CASES)
def test_a_stand_in_is_read_exactly(tmp_path, monkeypatch, name, saved_as):
    case, (suffix, change) = CASES[name], SAVED_AS[saved_as]
    monkeypatch.chdir(shutil.copytree(INPUTS / "exact", tmp_path / "exact"))
    data, options = list(case["data"]), case.get("options", [])
    for i, path in enumerate(tmp_path / "exact" / file for file in case["data"]):
        binary = path.suffix in (".xlsx", ".parquet")
        if path.is_file() and path.suffix != ".gz" and (suffix or not binary):
            path.with_name(path.name + suffix).write_bytes(change(path.read_bytes()))
            data[i] += suffix
    if settle := SETTLED_BY.get(name):
        with pytest.raises(TextCNNError, match=settle[0]):
            read(case, data, options)
        data, options = data[:1], options + settle
    found, expected = read(case, data, options), case["texts"]
    if "labels" in case:
        expected = list(zip(expected, case["labels"], strict=True))
    if expected:
        assert sorted(found) == sorted(expected) if case.get("any_order") else found == expected
    else:
        assert len(found) == {"no-label-column.csv": 6, "missing-marks.csv": 4}[name]
