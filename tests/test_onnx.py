"""With onnxruntime and tokenizers alone, raw text gets our answers."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import textcnn_v1
from tests.shared import GOLDEN, TINY
from tests.training.networks import mine
from textcnn_v1.data.tokens import tokenizer
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.export.tokenizer import tokenizer_json

TEXTS = [
    "DON'T go!",
    "좋은 영화였어요",
    "Ｗｏｎｄｅｒｆｕｌ　ｆｉｌｍ",
    "",
    "cold food " * 200,
    "映画はよかった",
    "so l" + "o" * 99 + "ng",
]


def outside_answers(folder, texts):
    rules = Tokenizer.from_file(folder / "tokenizer.json").compile()
    ids = np.array([encoding.ids for encoding in rules.encode_batch(texts)], np.int32)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    assert [(x.name, x.type) for x in session.get_inputs()] == [("ids", "tensor(int32)")]
    return ids, *session.run(["logits", "probabilities"], {"ids": ids})


def test_the_three_exports_agree_with_a_multi_label_model(tmp_path, sample):
    texts = [*sample[0], *TEXTS[1:3] * 5, *[f"映画 {i} 좋은" for i in range(9)]]
    texts[:5] = [f"{TEXTS[-1]} {i}" for i in range(5)]
    tags = [[label, "short"][: 1 + (len(text) < 40)] for text, label in zip(*sample, strict=True)]
    model = textcnn_v1.train(texts, tags + [["positive"]] * 19, steps=40, **TINY)
    model = textcnn_v1.Classifier(replace(model.stored, threshold=0.35))
    ids, expected = model.encode(TEXTS), model.predict_proba(TEXTS)
    for kind in ("tf1", "savedmodel", "onnx"):
        model.export(tmp_path / kind, kind)
        for engine in ("fast", "literal"):
            again = textcnn_v1.load(tmp_path / kind, engine=engine)
            assert again.encode(TEXTS).tolist() == ids.tolist()
            assert again.predict(TEXTS) == model.predict(TEXTS)
            np.testing.assert_allclose(again.predict_proba(TEXTS), expected, 0, 1e-5)
    served = tf.saved_model.load(str(tmp_path / "savedmodel")).signatures["serving_default"]
    np.testing.assert_allclose(served(ids=tf.constant(ids))["probabilities"], expected, 0, 1e-5)

    their_ids, _, chances = outside_answers(tmp_path / "onnx", TEXTS)
    assert their_ids.tolist() == ids.tolist()
    np.testing.assert_allclose(chances, expected, 0, 1e-5)
    decision = json.loads((tmp_path / "onnx/labels.json").read_bytes())
    assert decision == {"labels": model.labels, "threshold": 0.35}
    ops = {node.op_type for node in onnx.load(tmp_path / "onnx/model.onnx").graph.node}
    assert not ops & {"RandomUniform", "RandomUniformLike", "Where", "ReduceMean"}


@pytest.mark.parametrize("case", ["britz", "brightmart-bn", "own"])
def test_legacy_models_and_own_networks_convert(cli, tmp_path, sample, case):
    run = GOLDEN / case
    if case == "own":
        textcnn_v1.train(*sample, run := tmp_path / "run", network=mine, steps=5, **TINY)
    assert cli("export", run, "--format", "onnx", "--out", "out").status == 0
    (ids, logits, _), model = outside_answers(tmp_path / "out", TEXTS), textcnn_v1.load(run)
    assert ids.tolist() == model.encode(TEXTS).tolist()
    np.testing.assert_allclose(logits, model.logits(ids), 1e-5, 1e-5)


def test_rules_that_drop_words_get_no_tokenizer(cli, tmp_path, sample):
    textcnn_v1.train(*sample, "run", preset="kim", steps=1, **TINY)
    assert "there is none" in cli("export", "run", "--format", "onnx", "--out", "out").err
    assert not (tmp_path / "out/tokenizer.json").exists() and (tmp_path / "out/model.onnx").exists()


PARTS = "a B n't 's ’ll - _ ( ? Σ ς İ ß ½ Ｆ 1 \u0301 \u00ad \u200d 한 ᄒ ᅡ 日 本 語 の ก 😀".split()
AWKWARD = st.lists(st.sampled_from([*PARTS, *"   \t\n\x1c\x85\xa0\u3000"]), max_size=14).map(
    "".join
)


@pytest.mark.parametrize("name", ["unicode", "subwords", "britz", "britz-uncleaned", "brightmart"])
@settings(max_examples=15)
@given(
    texts=st.lists(AWKWARD, min_size=40, max_size=40), margin=st.integers(0, 2), front=st.booleans()
)
def test_the_tokenizer_gives_our_ids(tmp_path_factory, name, texts, margin, front):
    rules = name.replace("subwords", "unicode")
    words = sorted({token for text in texts[:30] for token in tokenizer(rules)(text)} - {""})
    words = ["<pad>", "<unk>", *words, *(f"##{part}" for part in PARTS), "日本", "本語", "語語"]
    vocabulary = Vocabulary(words, rules, 6, 1, margin * (not front), front)
    vocabulary = replace(vocabulary, subwords=name == "subwords")
    (file := tmp_path_factory.mktemp("rules") / "tokenizer.json").write_text(
        tokenizer_json(vocabulary)
    )
    found = Tokenizer.from_file(file).compile().encode_batch(texts)
    assert [list(encoding.ids) for encoding in found] == vocabulary.encode(texts).ids.tolist()
