"""What released versions saved: tests/runs has a run of each format, and exports of old runs."""

import json

import numpy as np
import pytest

import textcnn_v1
from tests.shared import ROOT, copy_of, last_weights, snapshot
from textcnn_v1 import TextCNNError
from textcnn_v1.bundle import FORMAT

RUNS = ROOT / "tests/runs"


def expected_of(folder):
    return json.loads((folder / "expected.json").read_text())


def assert_answers(path, expected, **options):
    model = textcnn_v1.load(path, **options)
    assert model.labels == expected["labels"]
    chances = model.predict_proba(expected["texts"])
    np.testing.assert_allclose(chances, expected["probabilities"], atol=1e-5)
    assert model.explain(expected["texts"][:1])[0].probability == pytest.approx(chances[0].max())
    return model


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_run_of_every_released_format_opens_whole(tmp_path, cli, number):
    run = copy_of(RUNS / f"format-{number}", tmp_path)
    before, expected = snapshot(run), expected_of(run)
    for path in (run, run / "checkpoints/checkpoint", tmp_path):
        model = assert_answers(path, expected)
    assert_answers(run, expected, engine="literal")
    assert cli("compare", run).status == cli("inspect", run).status == 0
    assert snapshot(run) == before
    model.export(tmp_path / "old", "tf1")
    assert_answers(tmp_path / "old", expected)


@pytest.mark.parametrize("folder", sorted(RUNS.glob("export-*")), ids=lambda path: path.name)
def test_an_export_without_a_bundle_opens_as_ours(folder):
    assert assert_answers(folder, expected_of(folder)).stored.family == "textcnn_v1"


def test_a_run_with_an_ingredient_that_is_gone_goes_on_as_a_release_took_it_on(tmp_path):
    run, expected = copy_of(RUNS / "format-3", tmp_path), expected_of(RUNS / "format-2")
    data = expected["texts"], expected["truth"]
    assert textcnn_v1.train(*data, init_from=run, steps=1).labels == expected["labels"]
    textcnn_v1.train(*data, run, resume=True, steps=25)
    reached = json.loads((RUNS / "resumed.json").read_text())["W_projection"]
    np.testing.assert_allclose(last_weights(run)["W_projection"], reached, atol=1e-5)
    assert "oversampling" not in (run / "run.json").read_text()


@pytest.mark.parametrize("number", [1, 2])
def test_a_run_whose_recipe_has_changed_goes_on_as_a_new_one(tmp_path, number):
    run = copy_of(RUNS / f"format-{number}", tmp_path)
    before, expected = snapshot(run), expected_of(run)
    data = expected["texts"], expected["truth"]
    with pytest.raises(TextCNNError, match="recipe has changed.*init.from"):
        textcnn_v1.train(*data, run, resume=True, steps=25)
    assert textcnn_v1.train(*data, init_from=run, steps=5).labels == expected["labels"]
    lock = {run.joinpath(".lock").relative_to(run): b""}
    assert snapshot(run) | lock == before | lock
