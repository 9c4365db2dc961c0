import csv
import runpy
import sys

import pytest

from tests.shared import GOLDEN, ROOT, copy_of, golden, needs_shared


@pytest.fixture
def script(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(name, *flags):
        monkeypatch.setattr(sys, "argv", [name, *map(str, flags)])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(ROOT / "scripts" / name), run_name="__main__")
        assert stop.value.code == 0
        return capsys.readouterr().out

    return run


def predictions(run):
    return list(csv.reader((run / "prediction.csv").read_text().splitlines()))


def test_train_then_eval_with_his_flags(script, tmp_path):
    (tmp_path / "p").write_text("A GOOD film!\n" * 30)
    (tmp_path / "n").write_text("a bad film\n" * 30)
    files = ["--positive_data_file=p", "--negative_data_file", "n"]
    flags = "--embedding_dim=16 --filter_sizes=2,3 --num_filters 16 --batch_size 9 --num_epochs 20"
    flags += (
        " --evaluate_every 120 --checkpoint_every 20 --num_checkpoints 2 --nolog_device_placement"
    )
    assert "step 120, loss" in script(
        "train.py", *files, *flags.split(), "--allow_soft_placement=False"
    )
    (run,) = (tmp_path / "runs").iterdir()
    assert run.name.isdecimal() and (run / "summaries/dev").is_dir()
    assert sorted(p.stem for p in run.glob("checkpoints/*.index")) == ["model-100", "model-120"]

    printed = script("eval.py", *files, "--eval_train", f"--checkpoint_dir={run}/checkpoints/")
    assert "Total number of test examples: 60\nAccuracy: 1\n" in printed
    assert predictions(run) == [["a good film !", "1.0"]] * 30 + [["a bad film", "0.0"]] * 30


def test_eval_takes_a_legacy_run(script, tmp_path):
    run, (facts, expected) = copy_of(GOLDEN / "britz", tmp_path), golden("britz")
    assert "examples: 2\n" in script(
        "eval.py", "--checkpoint_dir", run / "checkpoints", "--noeval_train"
    )
    (tmp_path / "texts").write_text("\n".join(facts["texts"]) + "\n")
    files = ["--positive_data_file=texts", "--negative_data_file=texts"]
    script("eval.py", "--checkpoint_dir", run / "checkpoints", "--eval_train=True", *files)
    assert [float(row[1]) for row in predictions(run)] == expected["logits"].argmax(1).tolist() * 2


@needs_shared
def test_without_data_files_mr_is_used(script, tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    assert "examples: 10662\n" in script("eval.py", "--checkpoint_dir", run, "--eval_train")
