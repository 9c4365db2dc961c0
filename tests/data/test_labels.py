"""Labels as people store them, in files and in Python, and the parts of a data set."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from textcnn_v1.cli import reading
from textcnn_v1.cli.main import build_parser
from textcnn_v1.data.arguments import as_examples, as_texts
from textcnn_v1.data.readers import ReadOptions, read_dataset
from textcnn_v1.errors import TextCNNError

AB = [("a", "b"), ("b",), ()]
POSITIONS = [("0", "1"), ("1",), ()]
COLUMNS = [
    (['["a", "b"]', '["b"]', "[]"], AB),
    (["['a' 'b']", "['b']", "[]"], AB),
    (["['a'\n 'b']", "b", "[ ]"], AB),
    (["[a, b]", "[b]", "[]"], AB),
    (["('a', 'b')", "('b',)", "()"], AB),
    (["{'a', 'b'}", "{'b'}", "set()"], AB),
    (["[np.str_('a'), np.str_('b')]", "array(['b'], dtype=object)", "[]"], AB),
    (
        ["[late delivery, price]", "[late delivery]"],
        [("late delivery", "price"), ("late delivery",)],
    ),
    (["""["it's, hot"]""", "['x']"], [("it's, hot",), ("x",)]),
    (["[ 2 30]", "[30]", "[np.int64(2)]"], [("2", "30"), ("30",), ("2",)]),
    (["[1, 1]", "[0, 1]", "[0, 0]"], POSITIONS),
    (["[1. 1.]", "[0. 1.]", "[0. 0.]"], POSITIONS),
    (["[ True  True]", "[False  True]", "[false, false]"], POSITIONS),
    (["[1, 0]", "[0, 1]"], [("0",), ("1",)]),
    (["[0, 1]", "[1]", "[]"], POSITIONS),
    (["1", "1.0", "1.000000e+00", "0.0", "-1.0"], [("1",)] * 3 + [("0",), ("-1",)]),
    (["007", "7", "1.10", "1.1"], [("007",), ("7",), ("1.10",), ("1.1",)]),
    (["NA", "None", "train", "test"], [("NA",), ("None",), ("train",), ("test",)]),
    (["[deleted]", "Sci/Tech", "very good", "good"], None),
]
REFUSED = [
    *((["a", mark], "no label") for mark in ("", " ", "#N/A", "nan", "NaN", "NULL", "#DIV/0!")),
    (["['a']", "[nan]"], "no label"),
    (["3", "8,20"], "looks like several"),
    (["a|b", "a|c"], "looks like several"),
    (["a", "b", "a b"], "looks like several"),
    (["[0 1 ... 0 1]"], "no name"),
    (["[['a']]"], "no name"),
    (["good", "Good"], "only in case"),
]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def from_file(tmp_path, cells, heading="label", **options):
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", heading), *(("x", cell) for cell in cells)])
    return read_dataset([tmp_path / "a.csv"], ReadOptions(**options)).train.labels


def from_python(labels):
    count = labels.shape[0] if hasattr(labels, "shape") else len(labels)
    return as_examples(["x"] * count, labels).labels


@pytest.mark.parametrize("cells, expected", COLUMNS)
def test_files_and_python_read_labels_alike(tmp_path, cells, expected):
    expected = expected or [(cell,) for cell in cells]
    assert from_file(tmp_path, cells) == from_python(cells) == expected
    assert from_python(expected) == expected


@pytest.mark.parametrize("cells, cause", REFUSED)
def test_files_and_python_refuse_labels_alike(tmp_path, cells, cause):
    with pytest.raises(TextCNNError, match=f"a.csv: line .*{cause}"):
        from_file(tmp_path, cells)
    with pytest.raises(TextCNNError, match=f"^Text [^-]*{cause}[^-]*$"):
        from_python(cells)


def test_the_label_separator_settles_joined_labels(tmp_path):
    assert from_file(tmp_path, ["a, b", "b"], label_separator=",") == AB[:2]
    assert from_file(tmp_path, ["a, b", "b"], label_separator="") == [("a, b",), ("b",)]
    assert from_file(tmp_path, ["1 1", "0 1", "0 0"], label_separator=" ") == POSITIONS
    assert from_file(tmp_path, ["a, b|c", "c"], "tags") == [("a, b", "c"), ("c",)]


def test_columns_of_0_and_1_may_be_chosen(tmp_path):
    path = write(tmp_path / "a.csv", "text,a,b,stars\nx,1,1.0,5\ny,FALSE,TRUE,3\nz,0,0,1\nw,,,2\n")
    options = {"label_column": ["a", "b"]}
    with pytest.raises(TextCNNError, match="line 5 has no label"):
        read_dataset([path], ReadOptions(**options))
    assert read_dataset([path], ReadOptions(**options, skip_unlabelled=True)).train.labels == AB
    with pytest.raises(TextCNNError, match="line 2 has '5'"):
        read_dataset([path], ReadOptions(label_column=["a", "stars"]))


def test_a_parallel_file_must_line_up(tmp_path):
    texts, labels = write(tmp_path / "x.txt", "1 a\n\nc\n"), write(tmp_path / "y.txt", "p\np\nq\n")
    options = ReadOptions(labels_from=[labels])
    found = read_dataset([texts], options).train
    assert (found.texts, found.labels) == (["1 a", "", "c"], [("p",), ("p",), ("q",)])
    write(labels, "p\nq\n")
    with pytest.raises(TextCNNError, match="3 texts, but .*y.txt has 2 labels"):
        read_dataset([texts], options)


@pytest.mark.parametrize(
    "labels, expected",
    [
        ([0, 1.0, np.float32(2), np.int8(3)], [("0",), ("1",), ("2",), ("3",)]),
        (np.array([0.1, 1], np.float32), [("0.1",), ("1",)]),
        (pd.DataFrame({"y": [True, False]}), [("True",), ("False",)]),
        ([[1, 0], [0, 1]], [("0",), ("1",)]),
        (np.array([[1.0, 1], [0, 1], [0, 0]]), POSITIONS),
        (sparse.csr_array([[1, 1], [0, 1], [0, 0]]), POSITIONS),
        (pd.DataFrame({"a": [1, 0, 0], "b": [True, True, False]}), AB),
        (pd.Series([np.array(["b", "a"]), {"b"}, ()]), AB),
        ([("0", "1")] * 2, [("0", "1")] * 2),
    ],
)
def test_python_values_as_labels(labels, expected):
    assert from_python(labels) == expected


@pytest.mark.parametrize(
    "nothing", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s"), [None]]
)
def test_pythons_marks_for_nothing_are_not_classes(nothing):
    with pytest.raises(TextCNNError, match="Text 1 has no label"):
        from_python(["a", nothing])


@pytest.mark.parametrize("wrong", [None, 3, "ab", {"text": "a", "more": "b"}, np.array("ab")])
def test_only_a_column_is_texts_or_labels(wrong):
    with pytest.raises(TextCNNError, match="Pass a list of texts"):
        as_texts(wrong)
    with pytest.raises(TextCNNError, match="Pass a list of labels"):
        as_examples(["a", "b"], wrong)


TABLE = "text,label\n{0},good\n{0},bad\n"


@pytest.mark.parametrize(
    "pattern, content, arguments",
    [
        ("{}.csv", TABLE, ["."]),
        ("{}.csv", TABLE, ["test.csv", "dev.csv", "train.csv"]),
        ("films_{}-0001.csv", TABLE, ["."]),
        ("{}/data.csv", TABLE, ["."]),
        ("{}/data.csv", TABLE, ["dev/data.csv", "train/data.csv", "test/data.csv"]),
        ("films.{}", "__label__good {0}\n__label__bad {0}\n", ["."]),
        ("{}_LABEL.txt", "{0}\n{0}\n", ["."]),
        ("LABEL-{}.txt", "{0}\n{0}\n", ["."]),
        ("{}.LABEL", "{0}\n{0}\n", ["."]),
        ("{}/LABEL.txt", "{0}\n{0}\n", ["."]),
        ("news-{}/LABEL/1.txt", "{0}", ["."]),
        ("{}/LABEL/test.txt", "{0}", ["train", "test", "dev"]),
    ],
)
def test_names_of_parts_are_not_classes(tmp_path, pattern, content, arguments):
    for part in ("train", "dev", "test"):
        for label in ("good", "bad"):
            write(tmp_path / pattern.format(part).replace("LABEL", label), content.format(part))
    parts = read_dataset([tmp_path / argument for argument in arguments]).parts()
    assert {name: set(part.texts) for name, part in parts.items()} == {
        name: {name} for name in ("train", "dev", "test")
    }
    assert all(part.label_set() == {"good", "bad"} for part in parts.values())


def test_dev_data_is_read_from_the_columns_of_training(tmp_path):
    train = write(tmp_path / "a.csv", "review,label\nx,good\n")
    dev = write(tmp_path / "b.csv", "text,review,label\nother,y,good\n")
    args = build_parser()[1]["train"].parse_args([str(train), "--dev", str(dev)])
    assert reading.read_dev(args, reading.read_data(args)).texts == ["y"]


def test_a_part_alone_is_the_data(tmp_path):
    dataset = read_dataset([write(tmp_path / "test.csv", TABLE.format("x"))])
    assert list(dataset.parts()) == ["train"]


def test_words_for_parts_may_be_classes_where_nothing_is_called_train(tmp_path):
    for label in ("valid", "invalid", "unit_test"):
        write(tmp_path / label / "1.txt", "x")
    assert read_dataset([tmp_path]).train.label_set() == {"valid", "invalid", "unit_test"}
