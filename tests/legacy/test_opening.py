import json
import shutil

import numpy as np
import pytest

import textcnn_v1
from tests.shared import GOLDEN, SHARED, copy_of, golden, last_weights, needs_shared, snapshot
from textcnn_v1 import TextCNNError
from textcnn_v1.bundle import Fit

WILD = SHARED / "checkpoints" / "wild"


@pytest.mark.parametrize("case", sorted(p.parent.name for p in GOLDEN.glob("*/expected.json")))
def test_golden_checkpoints_give_their_logits_and_ids(case):
    facts, expected = golden(case)
    before = snapshot(GOLDEN / case)
    position_norm = case == "brightmart-position-bn"
    with textcnn_v1.load(GOLDEN / case) as model:
        assert model.stored.fit is (Fit.FOREIGN if position_norm else Fit.VERIFIED)
        assert (model.stored.family, model.multi_label) == (facts["family"], facts["multi_label"])
        assert model.encode(facts["texts"]).tolist() == facts["text_ids"]
        gap = np.abs(model.logits(expected["input_x"]) - expected["logits"]).max()
        assert gap <= (1e-4 if position_norm else 1e-5)
        if facts["family"] == "brightmart":
            assert model.labels == facts["label_names"]
    assert snapshot(GOLDEN / case) == before


@needs_shared
@pytest.mark.parametrize(
    "case",
    "britz-v1-file britz-korean britz-python2 britz-three-words britz-renamed-embedding "
    "gaussic-crlf-vocab gaussic-no-vocab gaussic-stacked rewrite-bn-after-relu".split(),
)
def test_wild_checkpoints_give_their_logits(case):
    facts = json.loads((WILD / case / "expected.json").read_text(encoding="utf-8"))
    rules = {"tokenizer": "britz-uncleaned", "case": "keep"} if case == "britz-korean" else {}
    with textcnn_v1.load(WILD / case / facts["checkpoint"], **rules) as model:
        assert model.stored.fit is (Fit.VERIFIED if case.startswith("britz") else Fit.FOREIGN)
        np.testing.assert_allclose(model.logits(facts["input_ids"]), facts["logits"], 0, 1e-4)
        for text, ids in zip(facts.get("texts", []), facts.get("text_ids", []), strict=True):
            assert text != text.lower() or model.encode([text]).tolist() == [ids]


@needs_shared
@pytest.mark.parametrize(
    ("case", "reason"), [("britz-float-input", "word vectors"), ("rnn-lookalike", "RNN")]
)
def test_other_wild_checkpoints_are_refused(case, reason):
    with pytest.raises(TextCNNError, match=reason):
        textcnn_v1.load(WILD / case)


@needs_shared
def test_gaussics_characters_are_padded_and_cut_at_the_front():
    model = textcnn_v1.load(WILD / "gaussic-crlf-vocab")
    a, b = model.vocabulary.words[5:7]
    short, long = model.encode([f"{a}\U0010fffd{b}", a * 200 + b]).tolist()
    assert (short, long) == ([0] * 98 + [5, 6], [5] * 99 + [6])


@needs_shared
def test_a_gbk_vocabulary_asks_for_its_encoding():
    with pytest.raises(TextCNNError, match="not UTF-8.*`vocab_encoding`"):
        textcnn_v1.load(WILD / "gaussic-stacked").predict(["x"])
    model = textcnn_v1.load(WILD / "gaussic-stacked", vocab_encoding="gbk")
    assert model.encode([model.vocabulary.words[7]])[0, -1] == 7


@pytest.mark.parametrize(
    "inside", ["", "checkpoints", "checkpoints/model-300", "checkpoints/model-300.meta", ".."]
)
def test_any_way_to_name_the_run(tmp_path, inside):
    run = copy_of(GOLDEN / "britz", tmp_path, "runs [1] 好/1500")
    facts, _ = golden("britz")
    assert textcnn_v1.load(run / inside).encode(facts["texts"]).tolist() == facts["text_ids"]


@pytest.mark.parametrize(
    ("state", "step"),
    [
        (rb'"/gone/model-300"', 300),
        (rb'"C:\\Users\\\355\225\234\\model-300"', 300),
        (rb'"/gone/model-7"', 1000),
        (b"", 1000),
    ],
)
def test_the_state_files_checkpoint_wins_and_else_the_latest(tmp_path, state, step):
    folder = copy_of(GOLDEN / "britz", tmp_path) / "checkpoints"
    for file in list(folder.glob("model-300.*")):
        shutil.copy(file, folder / file.name.replace("300", "1000"))
    (folder / "checkpoint").write_bytes(b"model_checkpoint_path: " + state + b"\r\n")
    assert textcnn_v1.load(folder).stored.prefix.name == f"model-{step}"


def test_another_runs_vocabulary_is_not_borrowed(tmp_path):
    copy_of(GOLDEN / "britz", tmp_path, "checkpoints/other")
    run = copy_of(GOLDEN / "brightmart-bn", tmp_path, "checkpoints/mine")
    shutil.copy(run / "vocab.txt", run.parent / "other" / "vocab.txt")
    for name in ("vocab.txt", "vocab_label.pik"):
        (run / name).unlink()
    with pytest.raises(TextCNNError, match="No vocabulary was found"):
        textcnn_v1.load(run).predict(["x"])
    with pytest.raises(TextCNNError, match="holds 2 runs|holds several"):
        textcnn_v1.load(copy_of(run, tmp_path, "checkpoints/third").parent)


def test_a_vocabulary_and_labels_from_elsewhere(tmp_path):
    run, (facts, _) = copy_of(GOLDEN / "britz", tmp_path), golden("britz")
    (run / "vocab").unlink()
    words = tmp_path / "words.txt"
    words.write_bytes("\r\n".join(facts["vocabulary"]).encode("utf-8-sig"))
    model = textcnn_v1.load(run, vocab=words, labels=["bad", "good"])
    assert (model.encode(facts["texts"]).tolist(), model.labels) == (
        facts["text_ids"],
        ["bad", "good"],
    )
    with pytest.raises(TextCNNError, match="needs 2 different names"):
        textcnn_v1.load(run, labels=["a", "b", "c"])


@pytest.mark.parametrize("case", ["britz", "britz-v1-format", "brightmart-plain", "brightmart-bn"])
def test_without_meta_the_rebuild_is_unverified(tmp_path, cli, case):
    run, (_, expected) = copy_of(GOLDEN / case, tmp_path), golden(case)
    next(run.rglob("*.meta")).unlink()
    logits = textcnn_v1.load(run).logits(expected["input_x"])
    np.testing.assert_allclose(logits, expected["logits"], 0, 1e-5)
    assert "unverified" in cli("inspect", run).out


def test_without_meta_unknown_variables_are_refused(tmp_path):
    run = copy_of(GOLDEN / "brightmart-position-bn", tmp_path)
    next(run.glob("*.meta")).unlink()
    with pytest.raises(TextCNNError, match="no .meta file"):
        textcnn_v1.load(run)


def test_unnamed_classes_are_not_scored_against_names(cli):
    result = cli("eval", GOLDEN / "britz", "sample")
    assert result.status == 2 and "--labels" in result.err
    named = cli("eval", GOLDEN / "britz", "sample", "--labels", "negative,positive", "--json")
    assert named.json["unseen_labels"] == {} and named.json["examples"] == 1000


@pytest.mark.parametrize("case", ["britz-2015", "brightmart-plain", "brightmart-bn"])
def test_init_from_goes_on_with_adams_state(tmp_path, case):
    facts, _ = golden(case)
    old = textcnn_v1.load(GOLDEN / case)
    labels = [old.labels[i % len(old.labels)] for i in range(12)]
    out = tmp_path / "run"
    new = textcnn_v1.train(facts["texts"], labels, out, init_from=GOLDEN / case, steps=1)
    before, after = old.stored.weights | old.stored.slots, last_weights(out)
    assert after["beta2_power"] == pytest.approx(before["beta2_power"] * 0.999)
    assert new.vocabulary.words[: len(old.vocabulary)] == old.vocabulary.words
    slots = [name for name in after if name.endswith("/Adam_1")]
    assert len(slots) >= 9
    for slot in slots:
        weight, rows = slot.removesuffix("/Adam_1"), slice(len(before[slot]))
        assert (after[slot][rows] >= 0.998 * before[slot]).all() and before[slot].any()
        assert 0 < np.abs(after[weight][rows] - before[weight]).max() < 0.02
