"""Tables in each form: what is written is read back, and what is packed has a limit."""

import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.tables import write, write_workbook
from textcnn_v1.data.formats import lines
from textcnn_v1.data.readers import ReadOptions, read_dataset, read_records
from textcnn_v1.errors import TextCNNError

FORMS = [".csv", ".semicolons.csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet"]
FORMS += [".csv.gz", ".tsv.bz2", ".jsonl.zst"]


def cells_of(path, **options):
    return [cells for _, (_, cells) in read_records(path, ReadOptions(**options))]


WORDS = ["NA", "nan", "null", "007", "1e3", "1.50", "TRUE", "=1+1", "text", "label", "2027-01-05"]
PIECES = [*WORDS, *"é好👍,;|\t\"'\n\\\x85\u2028{}[] ", "\r\n", "__label__", "sep=;"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
ROWS = st.lists(
    st.fixed_dictionaries(
        {"text": CELLS.filter(str.strip), "label": st.sampled_from(["NA", "very bad", "-1", "007"])}
        | {"id": CELLS, "note": CELLS}
    ),
    min_size=1,
    max_size=12,
)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=60)
@given(ROWS, st.permutations(["id", "text", "label", "note"]))
def test_awkward_cells_are_read_back_equal(tmp_path_factory, form, records, header):
    rows = [[record[name] for name in header] for record in records]
    path = write(tmp_path_factory.getbasetemp() / f"awkward{form}", header, rows)
    assert cells_of(path) == rows
    examples = read_dataset([path]).train
    assert examples.texts == [record["text"].strip() for record in records]
    assert examples.labels == [(record["label"],) for record in records]


def test_typed_values_become_text(tmp_path):
    header, day = ["id", "text", "label", "day", "seen"], datetime.date(2027, 1, 5)
    row = [2**53 - 1, 1.5, 1, day, True]
    start = ["9007199254740991", "1.5", "1", "2027-01-05"]
    assert cells_of(write(tmp_path / "a.xlsx", header, [row])) == [[*start, "TRUE"]]
    assert cells_of(write(tmp_path / "a.parquet", header, [row])) == [[*start, "true"]]
    (tmp_path / "a.jsonl").write_text('{"text": 1e3, "price": 1.50, "tags": ["a"], "no": null}')
    assert cells_of(tmp_path / "a.jsonl") == [["1e3", "1.50", '["a"]', ""]]


def test_parquet_has_lists_and_gaps(tmp_path):
    path = write(tmp_path / "a.parquet", ["text", "label"], [["x", ["a", "b"]], ["y", None]])
    with pytest.raises(TextCNNError, match="a.parquet: row 2 has no label"):
        read_dataset([path])
    assert read_dataset([path], ReadOptions(skip_unlabelled=True)).train.labels == [("a", "b")]


def test_a_workbook_names_the_row_that_the_user_sees(tmp_path):
    rows = [[], ["", "Survey"], [], ["", "text", "label"], ["", "x", "a"], ["", "y", "#N/A"]]
    with pytest.raises(TextCNNError, match="a.xlsx: row 6 has no label"):
        read_dataset([write_workbook(tmp_path / "a.xlsx", data=rows)])


def test_a_sheet_is_chosen_only_where_the_others_are_notes(tmp_path):
    one, two = ([["text", "label"], [text, "a"]] for text in ("one", "two"))
    path = write_workbook(tmp_path / "a.xlsx", notes=[["From the web shop"]], one=one, empty=[])
    assert cells_of(path) == [["one", "a"]]
    path = write_workbook(tmp_path / "b.xlsx", one=one, two=two)
    for options in ({}, {"sheet": "three"}):
        with pytest.raises(TextCNNError, match="--sheet.*'one', 'two'"):
            cells_of(path, **options)
    assert cells_of(path, sheet="two") == [["two", "a"]]


@pytest.mark.parametrize("form", [".csv.gz", ".csv.bz2", ".csv.zst", ".xlsx", ".parquet"])
def test_what_a_file_unpacks_to_is_limited(tmp_path, monkeypatch, form):
    path = write(tmp_path / f"a{form}", ["text", "label"], [["word " * 1000, "a"]] * 100)
    assert len(cells_of(path)) == 100 and path.stat().st_size < 100_000
    monkeypatch.setattr(lines, "MOST_UNPACKED", 100_000)
    with pytest.raises(TextCNNError, match="unpacks to more than 100,000 bytes"):
        cells_of(path)


def test_the_columns_of_training_are_remembered(tmp_path):
    def read(header, remembered=None, **options):
        path = write(tmp_path / "a.csv", header, [[f"{name} here" for name in header]] * 2)
        dataset = read_dataset([path], ReadOptions(**options, remembered=remembered or {}))
        return dataset.train.texts[0].split()[0], json.loads(json.dumps(dataset.columns))

    _, chosen = read(["text", "note", "label"], text_column=["2"])
    assert read(["Note", "text", "label"], chosen)[0] == "Note"
    with pytest.raises(TextCNNError, match="called note, which was the text in training"):
        read(["text", "label"], chosen)
    assert read(["text", "label"], chosen, text_column=["text"])[0] == "text"

    _, found = read(["review", "label"])
    assert read(["text", "review", "label"], found)[0] == "review"
    assert read(["sentence", "class"], found)[0] == "sentence"

    _, odd = read(["Kritik", "Urteil"], text_column=["Kritik"], label_column=["Urteil"])
    assert cells_of(write(tmp_path / "b.csv", ["Kritik"], [["gut"]]), remembered=odd) == [["gut"]]

    (tmp_path / "lines.txt").write_text("no columns\nat all\n")
    assert len(cells_of(tmp_path / "lines.txt", remembered=chosen)) == 2
