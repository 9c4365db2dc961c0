"""What may not be read is reported as that, and not as missing or damaged."""

from pathlib import Path

import pytest

import textcnn_v1
from tests.permissions import barred
from tests.shared import GOLDEN, TINY, copy_of
from textcnn_v1 import TextCNNError


def assert_names(result, path):
    assert (result.status, result.out) == (2, "")
    assert result.err.splitlines()[-1] == f"error: Cannot read {path}: Permission denied."


@pytest.mark.parametrize("legacy", [False, True], ids=["ours", "legacy"])
@pytest.mark.parametrize(
    ("pattern", "mode"),
    [
        *((name, mode) for name in ("above", "*/run", "*/run/checkpoints") for mode in (0, 0o444)),
        ("*/run/checkpoints/*.index", 0),
        ("*/run/checkpoints/*.data*", 0),
        ("*/run/vocab*", 0),
    ],
)
def test_the_barred_part_of_a_run_is_named(cli, tmp_path, britz_run, legacy, pattern, mode):
    run = copy_of(GOLDEN / "britz" if legacy else britz_run, tmp_path, "above/run")
    (part,) = tmp_path.glob(
        pattern if legacy else pattern.replace("checkpoints/*.data*", "weights-*.npz")
    )
    with barred(part, mode):
        assert_names(cli("predict", run, "--text", "fine"), part)
        with pytest.raises(TextCNNError, match="Permission denied"):
            textcnn_v1.load(run).predict(["fine"])


def test_barred_labels_do_not_turn_into_numbers(cli, tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    (run / "labels.txt").write_text("bad\ngood\n")
    with barred(run / "labels.txt"):
        assert_names(cli("predict", run, "--text", "fine"), run / "labels.txt")


def test_a_barred_neighbour_does_not_stop_a_legacy_run(tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    (run / "private/inner").mkdir(parents=True)
    expected = textcnn_v1.load(run).predict_proba(["fine"])
    for mode in (0, 0o444):
        with barred(run / "private", mode):
            assert (textcnn_v1.load(run).predict_proba(["fine"]) == expected).all()


@pytest.mark.parametrize(
    "command",
    [
        "train shut/data.csv",
        "train sample --vectors shut/vectors.txt",
        "train sample --vectors spacy:shut/model",
        "train sample --vectors spacy:shut",
        "train sample --out shut/run",
        "train sample --out shut --resume",
        "train sample --init-from shut/deep/run",
        "cv sample --folds 2 --steps 1 --jobs 1 --out shut/folds",
        "export legacy --format tf1 --out shut/export",
        "predict legacy --text fine --labels shut/labels.txt",
        "predict legacy --text fine --vocab shut/vocab",
        "predict legacy shut/texts.txt",
    ],
)
def test_every_path_behind_a_barred_folder(cli, tmp_path, command):
    copy_of(GOLDEN / "britz", tmp_path, "legacy")
    (tmp_path / "shut").mkdir()
    with barred(Path("shut")):
        assert_names(cli(*command.split()), "shut")


@pytest.mark.parametrize("part", ["run.json", "metrics.json", "checkpoints"])
@pytest.mark.parametrize("resume", [False, True])
def test_training_leaves_a_run_that_it_cannot_read(tmp_path, sample, britz_run, part, resume):
    run = copy_of(britz_run, tmp_path)
    # The run's own files may say enough for a new run to be refused.
    with barred(run / part), pytest.raises(TextCNNError, match="denied|already holds a run"):
        textcnn_v1.train(*sample, run, resume=resume, steps=30, **TINY)
    assert textcnn_v1.load(run).stored.step == 20
