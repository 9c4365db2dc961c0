import numpy as np
import pytest

import textcnn_v1
from tests.legacy.edits import edited_weights
from tests.shared import GOLDEN, copy_of, golden


def test_sizes_step_and_variables(cli):
    report, (facts, _) = (
        cli("inspect", GOLDEN / "britz-5class", "--json").json,
        golden("britz-5class"),
    )
    assert (report["family"], report["step"], report["faults"]) == ("britz", 300, [])
    assert (report["filter_sizes"], report["vocab_size"]) == ([2, 3], facts["vocab_size"])
    assert {v["name"]: v["shape"] for v in report["variables"]} == facts["variables"]


@pytest.mark.parametrize(
    ("case", "fault"),
    [("brightmart-bn", "stale: 70%"), ("brightmart-position-bn", "never updated")],
)
def test_moving_statistics_are_checked(cli, default_run, case, fault):
    (found,) = cli("inspect", GOLDEN / case, "--json").json["faults"]
    assert fault in found and "pooling-5" not in found
    assert cli("inspect", default_run, "--json").json["faults"] == []


def test_nan_is_a_fault_and_never_a_label(cli, tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    with edited_weights(run) as weights:
        weights["W"][0, 0] = np.nan
    assert "W has NaN" in cli("inspect", run).out
    result = cli("predict", run, "--text", "fine")
    assert (result.status, result.out) == (2, "") and "NaN" in result.err


def test_a_trace_ends_at_the_models_probabilities(cli, britz_run):
    model = textcnn_v1.load(britz_run)
    report = cli("inspect", britz_run, "--trace", "A fine film!", "--json").json
    assert report["tokens"][:4] == ["a", "fine", "film", ""]
    assert [report["ids"]] == model.encode(["A fine film!"]).tolist()
    shapes = {tensor["layer"]: tensor["shape"] for tensor in report["tensors"]}
    assert (shapes["conv-4"], shapes["logits"]) == ([1, len(report["ids"]) - 3, 1, 4], [1, 2])
    expected = model.predict_proba(["A fine film!"])[0]
    np.testing.assert_allclose(list(report["probabilities"].values()), expected, atol=1e-6)
