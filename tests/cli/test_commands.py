import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import textcnn_v1
from tests.shared import INPUTS, PROGRAM, ROOT, TINY_FLAGS, copy_of, only_in_ci, succeed
from textcnn_v1 import TextCNNError
from textcnn_v1.cli.main import COMMANDS
from textcnn_v1.data.named import load_data

CLEAN = INPUTS / "same" / "clean.csv"


def test_help_and_usage_errors_do_not_import_tensorflow():
    program = f"""
import contextlib, sys
from textcnn_v1 import TextCNNError
from textcnn_v1.cli.main import main
helps = [[command, "-h"] for command in {list(COMMANDS)}]
for arguments in [["--help"], ["train"], ["train", "absent.csv"], *helps]:
    with contextlib.suppress(SystemExit):
        main(arguments)
print(sorted({{"tensorflow", "numpy", "sklearn"}} & sys.modules.keys()))
"""
    assert succeed(sys.executable, "-c", program, cwd=ROOT).stdout.endswith("[]\n")


def test_a_moved_run_predicts_from_standard_input_without_noise(tmp_path, default_run):
    run = copy_of(default_run, tmp_path, "mo ved [2]")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("TF_")}
    texts = "wonderful\r\nawful\r\n"
    done = succeed(*PROGRAM, "predict", run, "-", "--json", input=texts, env=environment, cwd=ROOT)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(x["text"], x["label"]) for x in lines] == [
        ("wonderful", "positive"),
        ("awful", "negative"),
    ]
    assert done.stderr == ""


def test_a_tiny_file_trains_with_a_warning(cli):
    result = cli("train", CLEAN, "--out", "run")
    assert result.status == 0 and "12 examples are too few to trust" in result.err
    texts = load_data([str(CLEAN)]).train.texts
    for path in (INPUTS / "same").iterdir():
        lines = cli("predict", "run", path, "--json").json_lines
        assert sorted(line["text"] for line in lines) == sorted(texts)


@pytest.mark.parametrize("path", sorted((INPUTS / "refused").iterdir()), ids=lambda path: path.name)
def test_a_refused_file_is_one_message_and_no_folder(cli, tmp_path, path):
    status, out, err = cli("train", path, "--out", "run")
    assert (status, out, err.count("\n")) == (2, "", 1) and path.name in err
    assert not list(tmp_path.iterdir())


def test_chinese_trains_by_character_but_not_under_britz(cli, tmp_path):
    path = INPUTS / "other" / "chinese.tsv"
    assert cli("train", path, "--out", "run", "--steps", 2, *TINY_FLAGS).status == 0
    words = json.loads((tmp_path / "run/vocabulary.json").read_bytes())["words"]
    assert {len(word) for word in words if not word.isascii()} == {1}
    result = cli("train", path, "--preset", "britz")
    assert result.status == 2 and "erase" in result.err


@only_in_ci
def test_multi_label_from_training_to_scores(cli, tmp_path):
    path = INPUTS / "other" / "multi-label.txt"
    quick = ["--steps", 100, "--learning-rate", 0.01]
    trained = cli("train", path, "--dev", path, "--out", "run", *quick, "--json").json
    report = cli("eval", "run", path, "--json", "--plot", "new/matrix.png").json
    assert report["micro_f1"] == pytest.approx(trained["dev_micro_f1"]) and report["micro_f1"] > 0.9
    lines = cli("predict", "run", path, "--json").json_lines
    for line in lines:
        chosen = {k for k, p in line["probabilities"].items() if p >= trained["threshold"]}
        assert set(line["labels"]) == chosen and len(line["probabilities"]) == 3
    assert max(len(line["labels"]) for line in lines) > 1
    assert (tmp_path / "new/matrix.png").stat().st_size > 5000


def test_awkward_texts_give_one_result_each(cli, default_run):
    path = INPUTS / "other" / "awkward-texts.txt"
    result = cli("predict", default_run, path, "--json")
    assert [line["text"] for line in result.json_lines] == path.read_text("utf-8").split("\n")[:8]
    assert "no known word" in result.err and "were cut" in result.err
    rows = list(csv.reader(io.StringIO(cli("predict", default_run, path, "--format", "csv").out)))
    assert len(rows) == 9 and "'=1+1" in [row[0][:5] for row in rows]
    table = cli("predict", default_run, "--text", "a\x1b[2J\nb", "--top-k", 2).out
    assert table.count("\n") == 1 and "\x1b" not in table and table.count("%") == 2


def test_eval_reports_unseen_and_unpredicted_labels(cli, tmp_path, default_run):
    rows = "text,label\nwonderful,positive\nlovely and wonderful,neutral\nexcellent,positive\n"
    (tmp_path / "test.csv").write_text(rows)
    result = cli("eval", default_run, "test.csv", "--json")
    report = result.json
    assert (report["examples"], report["accuracy"]) == (3, pytest.approx(2 / 3))
    assert report["labels"] == ["negative", "positive", "neutral"] and "'neutral'" in result.err
    assert report["confusion_matrix"] == [[0, 0, 0], [0, 2, 0], [0, 1, 0]]
    assert (report["macro_f1"], report["micro_f1"]) == pytest.approx((0.4, 2 / 3))


@pytest.mark.parametrize("name", ["run.json", "vocabulary.json", "metrics.json"])
def test_a_damaged_run_is_named(cli, tmp_path, default_run, name):
    run = copy_of(default_run, tmp_path)
    (run / name).write_bytes((run / name).read_bytes()[:40])
    result = cli("predict", run, "--text", "fine")
    assert result.status == 2 and f"{name} is damaged" in result.err


def test_each_caller_hears_of_options_in_its_own_spelling(cli, sample):
    assert "--resume needs --out" in cli("train", "sample", "--resume").err
    with pytest.raises(TextCNNError, match="`resume` needs `out`"):
        textcnn_v1.train(*sample, resume=True)


def test_no_message_that_python_can_get_names_a_flag():
    only_commands = ("cli", "experiments", "lessons", "formats", "readers", "named", "inspection")
    for file in (ROOT / "textcnn_v1").rglob("*.py"):
        if set(file.relative_to(ROOT).with_suffix("").parts).isdisjoint(only_commands):
            code = re.sub(r'(?s)""".*?"""|#[^\n]*|replace\("--\w+"', "", file.read_text())
            assert not re.search(r'[" ]--[a-z]', code), file


@only_in_ci
def test_training_outlives_the_reader_of_its_progress(tmp_path):
    command = [*PROGRAM, "train", "sample", "--steps", "60", "--json", *TINY_FLAGS]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stderr.close()
        assert json.load(process.stdout)["steps"] == 60 and process.wait() == 0


def test_an_absurd_count_is_one_message(cli):
    result = cli("train", "sample", "--steps", 10**20)
    assert result.status == 2 and result.err.startswith("error: --steps must be")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dev": pd.DataFrame({"text": ["a", "b"], "label": ["x", "y"]})}, "pair"),
        ({"vectors": 3}, "name or a path"),
        ({"out": Path(__file__, "run")}, "Cannot train into"),
        ({"out": 3}, "not a path"),
        ({"batch_norm": "no"}, "True or False"),
        ({"vocab_size": 9}, "no setting"),
        ({"patience": 1.5}, "whole number"),
        ({"filter_initializer": ("xavier", 1)}, "glorot"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_wrong_python_argument_is_our_error(sample, arguments, message):
    with pytest.raises(TextCNNError, match=message):
        textcnn_v1.train(*sample, **arguments)
