import numpy as np
import pytest

import textcnn_v1
from tests.legacy.edits import edited_weights
from tests.shared import FORMS, GOLDEN, copy_of, golden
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


def test_on_labelled_data_labels_are_matched_by_name(cli, tmp_path):
    """A copy with its columns and their names swapped, and a bias that wins 7 texts and loses 1."""
    run, (facts, expected) = copy_of(GOLDEN / "britz", tmp_path), golden("britz")
    with edited_weights(run) as weights:
        weights["W"], weights["output/b"] = weights["W"][:, ::-1], np.float32([-100, 100])
    (run / "labels.txt").write_text("good\nbad\n")
    good = [t for t, (x, y) in zip(facts["texts"], expected["logits"], strict=True) if t and x < y]
    rows = [f"{good[0]}\tgood\n", *[f"{good[1]}\tbad\n"] * 7]
    (tmp_path / "data.tsv").write_text("text\tlabel\n" + "".join(rows))
    report = cli(
        "compare", GOLDEN / "britz", run, "data.tsv", "--labels", "bad,good", "--json"
    ).json
    assert [scores["accuracy"] for scores in report["scores"].values()] == [1 / 8, 7 / 8]
    assert report["only_a_right"] == {
        "count": 1,
        "texts": [{"text": good[0], "a": "good", "b": "bad"}],
    }
    assert report["p_value"] == pytest.approx(2 * (1 + 8) / 2**8)
    assert "--labels" in cli("compare", GOLDEN / "britz", run, "data.tsv").err


def test_each_model_reads_the_text_by_its_own_rules(cli, tmp_path):
    texts, labels = (
        ["Tasty soup, fresh bread!", "loud band", "a hotel,beach"],
        ["food", "music", "travel"],
    )
    (tmp_path / "data.tsv").write_text(
        "text\tlabel\n" + "".join(map("{}\t{}\n".format, texts, labels, strict=True))
    )
    rules, frozen = {"tokenizer": "characters", "pad": "end", "cut": "end"}, FORMS / "britz-frozen"
    flags = [f"--{name}={value}" for name, value in rules.items()] + ["--labels", ",".join(labels)]
    report = cli("compare", FORMS / "estimator", frozen, "data.tsv", *flags, "--json").json
    models = textcnn_v1.load(FORMS / "estimator", **rules), textcnn_v1.load(frozen, labels=labels)
    wanted = [model.evaluate(texts, labels)["accuracy"] for model in models]
    assert [scores["accuracy"] for scores in report["scores"].values()] == wanted
    assert report["text_rules"]["tokenizer"] == ["characters", "britz"]


def test_a_model_is_not_better_than_itself_and_plain_texts_are_not_scored(cli, tmp_path, britz_run):
    result = cli("compare", britz_run, britz_run, "sample", "--json")
    assert (result.status, result.json["p_value"]) == (0, 1)
    (tmp_path / "texts.txt").write_text("a fine film\nan awful film\n")
    result = cli("compare", britz_run, britz_run, "texts.txt", "--json")
    assert "p_value" not in result.json and result.json["texts"]["count"] == 2
