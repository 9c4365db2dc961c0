"""A user's own table, from `data` to `predict --out`, and the guard on every output."""

import csv
import json
import os
import sys
from pathlib import Path

import pytest
from pyarrow import parquet
from python_calamine import load_workbook

import textcnn_v1
from tests.data.tables import write
from tests.shared import GOLDEN, INPUTS, ROOT, TINY_FLAGS, copy_of, snapshot, succeed
from textcnn_v1.cli import options
from textcnn_v1.data.named import load_data
from textcnn_v1.data.readers import ReadOptions

EXACT = INPUTS / "exact"


def read_back(name):
    if name.endswith(".csv"):
        with open(name, encoding="utf-8", newline="") as file:
            return list(csv.reader(file))
    if name.endswith(".xlsx"):
        return load_workbook(name).get_sheet_by_index(0, load_merged_cells=False).to_python()
    if name.endswith(".jsonl"):
        rows = [json.loads(line) for line in Path(name).read_bytes().splitlines()]
    else:
        rows = parquet.read_table(name).to_pylist()
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def test_a_workbook_comes_back_with_its_ids(cli, tmp_path, sample):
    rows = [[f"{i:04}", text, label] for i, (text, label) in enumerate(zip(*sample, strict=True))]
    write(tmp_path / "all.xlsx", ["id", "text", "label"], rows)
    assert "1,000 examples with 2 labels (workbook" in cli("data", "all.xlsx").out
    assert cli("train", "all.xlsx", "--out", "run", "--steps", 20, *TINY_FLAGS).status == 0
    report = cli("eval", "run", "all.xlsx", "--mistakes", "wrong.xlsx", "--json").json
    assert cli("predict", "run", "all.xlsx", "--out", "out.xlsx").status == 0

    header, *results = read_back("out.xlsx")
    assert header[:5] == ["id", "text", "label", "predicted_label", "probability"]
    assert [row[:3] for row in results] == rows and results[7][0] == "0007"
    wrong = {row[0]: [*row[:3], *row[2:5]] for row in results if row[2] != row[3]}
    _, *mistakes = read_back("wrong.xlsx")
    assert len(mistakes) == round(1000 * (1 - report["accuracy"])) > 1
    assert {row[0]: row for row in mistakes} == wrong
    assert [row[-1] for row in mistakes] == sorted((row[-1] for row in mistakes), reverse=True)


@pytest.mark.parametrize("out", ["out.csv", "out.jsonl", "out.xlsx", "out.parquet"])
def test_cells_come_back_unchanged(cli, tmp_path, default_run, out):
    header = ["id", "Label", "text", "predicted_label"]
    rows = [["007", "-1", " wonderful\r\nfilm ", "NA"], ["1e3", "=1+1", "", "+1.5"]]
    rows.append(["<r>é</r>", "@a", "awful", "-1+2"])
    write(tmp_path / "in.csv", header, rows)
    assert cli("predict", default_run, "in.csv", "--out", out, "--json").json["rows"] == 3
    if out == "out.csv":
        rows[1][1], rows[2][1], rows[2][3] = "'=1+1", "'@a", "'-1+2"
    found = read_back(out)
    assert [row[:4] for row in found] == [header, *rows]
    assert [row[4] for row in found[:2] + found[3:]] == [
        "predicted_label_2",
        "positive",
        "negative",
    ]
    flat = ["probability", "probability_negative", "probability_positive"]
    assert found[0][5:] == (["probabilities"] if out == "out.jsonl" else flat)
    assert out == "out.jsonl" or found[1][5] == found[1][7] != found[1][6]


def test_commands_read_the_columns_that_the_model_remembers(cli, monkeypatch, default_run):
    Path("a.csv").write_text(
        "text,note,label\nawful,wonderful,positive\nwonderful,awful,negative\n"
    )
    Path("b.csv").write_text("text,label\nawful,negative\n")
    columns = load_data(["a.csv"], ReadOptions(text_column=["note"])).columns
    stored = textcnn_v1.load(default_run).stored
    object.__setattr__(stored, "columns", columns)
    monkeypatch.setattr(options, "open_run", lambda *_: stored)
    assert cli("eval", default_run, "a.csv", "--json").json["accuracy"] == 1
    assert cli("predict", default_run, "a.csv", "--json").json_lines[0]["text"] == "wonderful"
    assert cli("explain", default_run, "a.csv").out.splitlines()[1] == "wonderful"
    assert "no column is called note" in cli("predict", default_run, "b.csv").err


def test_a_key_that_comes_late_is_not_lost(cli, tmp_path, default_run):
    (tmp_path / "in.jsonl").write_text('{"text": "a"}\n' * 1500 + '{"id": 7, "text": "b"}\n')
    cli("predict", default_run, "in.jsonl", "--out", "out.csv", "--top-k", 1)
    found = read_back("out.csv")
    assert found[0] == ["text", "id", "label", "probability", "label_1", "probability_1"]
    assert (found[1][:2], found[-1][:2]) == (["a", ""], ["b", "7"])


def test_multi_label_results(cli):
    path = EXACT / "one-hot.csv"
    cli("train", path, "--out", "run", "--steps", 2, *TINY_FLAGS)
    report = cli("eval", "run", path, "--json", "--mistakes", "wrong.jsonl").json
    header, *mistakes = read_back("wrong.jsonl")
    assert header[-3:] == ["true_labels", "predicted_labels", "confidence"]
    assert len(mistakes) == round(6 * (1 - report["accuracy"]))
    cli("predict", "run", path, "--out", "out.csv")
    assert read_back("out.csv")[0][5:7] == ["labels", "probability_food"]


@pytest.mark.parametrize(
    "content, out",
    [("text\n" + "a" * 40_000, "out.xlsx"), ("text\n" + "a\n" * 50_000 + '"', "out.csv")],
    ids=["too long for a workbook", "a late fault"],
)
def test_a_failure_leaves_the_earlier_output(cli, tmp_path, default_run, content, out):
    (tmp_path / "in.csv").write_text(content)
    (tmp_path / out).write_text("earlier")
    before = snapshot(tmp_path)
    assert cli("predict", default_run, "in.csv", "--out", out).status == 2
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "command, cause",
    [
        ("explain run e.csv --html e.csv", "an input"),
        ("predict run e.csv --out link.csv", "an input"),
        ("predict run link.csv --out run/../e.csv", "an input"),
        ("predict run e.csv --out hard.csv", "an input"),
        ("eval run folder --mistakes folder/e.csv", "an input"),
        ("eval run folder/e.csv --labels-from e.csv --mistakes e.csv", "an input"),
        ("eval run e.csv --plot run/curves.png", "a file of a run"),
        ("eval legacy e.csv --plot curves.png", "a file of a run"),
        ("explain run e.csv --html run/run.json", "a file of a run"),
        ("explain run e.csv --html legacy/vocab", "a file of a run"),
        ("explain run e.csv --html legacy/checkpoints/model-300.index", "a file of a run"),
        ("explain run e.csv --html export/variables/variables.index", "a file of a run"),
        ("explain run e.csv --html .", "it is a folder"),
        ("explain run e.csv --html e.csv/a/b.html", "e.csv is not a folder"),
        ("eval run e.csv --plot x.pgf", ".png, .svg or .pdf"),
        ("predict run e.csv --out x.csv --format jsonl", "Leave out --format"),
        ("predict run e.csv --out x.doc", ".csv, .jsonl"),
    ],
)
def test_an_output_replaces_no_input_and_no_run(cli, tmp_path, default_run, command, cause):
    copy_of(default_run, tmp_path, "run")
    copy_of(GOLDEN / "britz", tmp_path, "legacy")
    for name in (
        "e.csv",
        "folder/e.csv",
        "export/saved_model.pb",
        "export/variables/variables.index",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("text,label\nwonderful,positive\n")
    os.symlink("e.csv", "link.csv")
    os.symlink("run/curves.png", "curves.png")
    os.link("e.csv", "hard.csv")
    before = snapshot(tmp_path)
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert snapshot(tmp_path) == before


def test_results_may_be_written_into_a_run_again(cli, tmp_path, default_run):
    run = copy_of(default_run, tmp_path)
    for text in ("first", "second"):
        assert cli("predict", run, "--text", text, "--out", run / "predictions.csv").status == 0
    assert read_back(str(run / "predictions.csv"))[1][0] == "second"


@pytest.mark.parametrize("file", [[], ["-"]])
def test_a_closed_standard_input_is_one_message(cli, monkeypatch, default_run, file):
    monkeypatch.setattr(sys, "stdin", None)
    status, _, err = cli("predict", default_run, *file)
    assert status == 2 and "Standard input is closed" in err


def test_data_shows_how_files_are_read(cli):
    Path("train.csv").write_text("id,note,label\n1,A b,x\n2,a  B,y\n3,c d e,x\n4,f,\n")
    Path("test.csv").write_text("id,note,label\n5,C d e,x\n")
    arguments = ["data", ".", "--skip-unlabelled"]
    found = cli(*arguments, "--json").json
    assert (found["parts"], found["labels"]) == ({"train": 3, "test": 1}, {"x": 2, "y": 1})
    assert (found["repeats"], found["conflicts"], found["also_in_train"]) == (1, 1, {"test": 1})
    assert found["words"] == {"min": 2, "median": 2, "max": 3}
    out = cli(*arguments).out
    assert out.splitlines()[0] == (
        ".: 3 examples with 2 labels, 1 more for test, 1 without a label left out "
        "(table separated by ','; text from 'note'; label from 'label')."
    )
    assert "x or y" in out
    assert cli(*arguments, "--rows").json_lines[1:] == [
        {"text": "a  B", "label": "y"},
        {"text": "c d e", "label": "x"},
    ]
    assert cli("data", EXACT / "bare-lists.csv", "--rows").json_lines[-1]["labels"] == []


def test_predicting_a_text_imports_no_table_library(default_run):
    program = f"""
import sys
from textcnn_v1.cli.main import main
assert main(["predict", {str(default_run)!r}, "--text", "fine"]) == 0
print(sorted({{"pandas", "pyarrow", "python_calamine", "xlsxwriter"}} & sys.modules.keys()))
"""
    assert succeed(sys.executable, "-c", program, cwd=ROOT).stdout.endswith("[]\n")


def test_results_without_rows_keep_the_input_s_columns(cli, tmp_path, default_run):
    (tmp_path / "in.csv").write_text("id,text\n")
    assert cli("predict", default_run, "in.csv", "--out", "out.csv").status == 0
    assert read_back("out.csv")[0][:3] == ["id", "text", "label"]


def test_remembered_columns_of_a_wrong_type_are_damage(cli, tmp_path, default_run):
    stated = copy_of(default_run, tmp_path) / "bundle.json"
    stated.write_text(json.dumps(json.loads(stated.read_text()) | {"columns": {"text": 3}}))
    result = cli("predict", stated.parent, "--text", "fine")
    assert result.status == 2 and "damaged" in result.err
