import numpy as np
import pytest

from tests.legacy.edits import edited_weights
from tests.shared import GOLDEN, copy_of, golden
from textcnn_v1.legacy.pickles import processor_pickle


@pytest.mark.parametrize("case", ["britz", "brightmart-bn-multilabel"])
def test_a_saved_graph_equals_both_forms(cli, case):
    result = cli("compare", GOLDEN / case, "--json")
    assert (result.status, result.json["same"]) == (0, True)
    assert {"embedding", "features", "logits"} < result.json["literal"]["layers"].keys()


def test_our_own_meta_file_equals_both_forms(cli, default_run):
    result = cli("compare", default_run)
    assert result.status == 0 and "norm-2" in result.out


def test_one_changed_weight_is_named(cli, tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    with edited_weights(run) as weights:
        weights["conv-maxpool-4/W"][1, 2, 0, 3] += 0.01
    status, report = (result := cli("compare", GOLDEN / "britz", run, "--json")).status, result.json
    assert (status, report["changed_weights"]) == (1, ["conv-maxpool-4/W"])
    assert report["first_divergence"] == "conv-4"
    assert [w["at"] for w in report["weights"] if w["at"]] == [[1, 2, 0, 3]]
    assert "Weights that differ: conv-maxpool-4/W." in cli("compare", GOLDEN / "britz", run).out
    assert cli("compare", GOLDEN / "britz", run, "--tolerance", "0.1").status == 0


def test_the_texts_on_which_they_disagree_are_listed(cli, tmp_path):
    run, (facts, expected) = copy_of(GOLDEN / "britz", tmp_path), golden("britz")
    with edited_weights(run) as weights:
        weights["output/b"][1] += 100
    texts = [f"--text={text}" for text in facts["texts"]]
    report = cli("compare", GOLDEN / "britz", run, *texts, "--json").json
    zeros = [
        t for t, row in zip(facts["texts"], expected["logits"], strict=True) if row[0] > row[1]
    ]
    assert zeros and [entry["text"] for entry in report["texts"]["disagreements"]] == zeros
    assert report["texts"]["agreement"] == pytest.approx(1 - len(zeros) / 12)


def test_embeddings_are_matched_by_word(cli, tmp_path):
    run, words = copy_of(GOLDEN / "britz", tmp_path), golden("britz")[0]["vocabulary"]
    order = np.r_[0, len(words) - 1 : 0 : -1]
    (run / "vocab").write_bytes(processor_pickle([words[i] for i in order], 14))
    with edited_weights(run) as weights:
        weights["embedding/W"] = weights["embedding/W"][order]
    report = cli("compare", GOLDEN / "britz", run, "--json").json
    assert (report["changed_weights"], report["first_divergence"]) == ([], None)
    assert report["vocabulary"]["other_id"]["count"] >= len(words) - 2


def test_families_are_matched_across_their_names(cli):
    result = cli("compare", GOLDEN / "britz", GOLDEN / "brightmart-bn", "--json")
    pairs = {(weight["a"], weight["b"]) for weight in result.json["weights"]}
    assert {("W", "W_projection"), ("embedding/W", "Embedding_1"), (None, "dense/bias")} < pairs
    assert (result.status, result.json["config"]["batch_norm"]) == (1, [False, True])
    assert cli("compare", GOLDEN / "brightmart-position-bn", GOLDEN / "britz").status == 1
    assert cli("compare", GOLDEN / "britz", "absent").status == 2
