"""Frozen graphs, SavedModels and Estimator runs."""

import json

import numpy as np
import pytest
import tensorflow.compat.v1 as tf
from google.protobuf import text_format
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import textcnn_v1
from tests.shared import FORMS, SHARED, copy_of, needs_shared
from textcnn_v1 import TextCNNError

PUBLIC = SHARED / "checkpoints" / "forms"
MADE = {case["model"]: case for case in json.loads((FORMS / "cases.json").read_bytes())}
EXPORT = MADE["estimator-export/1500000000"]
AT_THE_END = {"pad": "end", "cut": "end"}
IDS = [[1, 2, 3, 4], [8, 7, 0, 0]]
# What each model's own program did, as far as its files do not say.
OPTIONS = {
    "estimator": {"tokenizer": "spaces", **AT_THE_END},
    "estimator-export/1500000000": {"tokenizer": "spaces", **AT_THE_END},
    "dangvansam": {"tokenizer": "britz-uncleaned", "split_at": "%=,;./-():"},
    "ajieecg9527": {"tokenizer": "unicode", "unknown_id": 0, "pad": "front", "cut": "front"},
    "YuantingDeng": {"id_offset": 1, "repeats": "skip", "unknown_id": 0, "pad_id": 0, **AT_THE_END},
}


def assert_gives_logits(path, case, **options):
    with textcnn_v1.load(path, **options) as model:
        np.testing.assert_allclose(model.logits(case["input_ids"]), case["logits"], 0, 1e-4)


def assert_as_recorded(path, case, options):
    assert_gives_logits(path, case)
    model = textcnn_v1.load(path)
    assert (model.labels if model.stored.named else None) == case["labels"]
    assert not model.multi_label
    if options:
        with pytest.raises(TextCNNError, match=f"`{next(iter(options))}`"):
            model.encode(case["texts"])
        model = textcnn_v1.load(path, **options)
    assert not case["texts"] or model.encode(case["texts"]).tolist() == case["text_ids"]


@pytest.mark.parametrize("name", [name for name in MADE if MADE[name]["logits"]])
def test_made_models_give_their_logits_labels_and_ids(name):
    assert_as_recorded(FORMS / name, MADE[name], OPTIONS.get(name))


@needs_shared
@pytest.mark.parametrize(
    "owner", "lianjizhe dangvansam ajieecg9527 YuantingDeng zhangfaxin".split()
)
def test_public_models_give_their_logits_labels_and_ids(owner):
    cases = json.loads((PUBLIC / "cases.json").read_bytes())
    (case,) = (case for case in cases if str(case["repository"]).startswith(owner))
    folder, options = PUBLIC / case["repository"].replace("/", "+"), OPTIONS.get(owner, {})
    if "id_offset" in options:
        options = options | {"vocab": folder / case["files"][1]}
    assert_as_recorded(folder / case["model"], case, options)


def test_a_frozen_britz_network_runs_on_our_graph(cli):
    for name, note in (("britz-frozen", ""), ("dropout-frozen-on", "constant rate (0.2)")):
        result = cli("compare", FORMS / name)
        assert result.status == 0 and note in result.err
        assert cli("explain", FORMS / name / "frozen.pb", "--text", "tasty soup").status == 0


@pytest.mark.parametrize("inside", ["..", "saved_model.pb", "variables", "variables/variables"])
def test_any_way_to_name_a_saved_model(inside):
    assert_gives_logits(FORMS / EXPORT["model"] / inside, EXPORT)


@pytest.mark.parametrize("kind", ["savedmodel", "onnx"])
@pytest.mark.parametrize("name", ["partitioned", "estimator"])
def test_a_model_on_its_saved_graph_exports(tmp_path, name, kind):
    textcnn_v1.load(FORMS / name).export(tmp_path / "out", kind)
    assert_gives_logits(tmp_path, MADE[name])


def test_a_saved_model_in_text_whose_signature_is_wrong(tmp_path):
    folder = copy_of(FORMS / EXPORT["model"], tmp_path)
    served = SavedModel.FromString((binary := folder / "saved_model.pb").read_bytes())
    served.meta_graphs[0].signature_def["serving_default"].inputs["ids"].name = "concat:0"
    (folder / "saved_model.pbtxt").write_text(text_format.MessageToString(served))
    binary.unlink()
    assert_gives_logits(folder, EXPORT)


def test_a_saved_model_of_tensorflow_2_is_refused_as_that(tmp_path):
    tf.saved_model.save(tf.Module(), tmp_path)
    with pytest.raises(TextCNNError, match="SavedModel of TensorFlow 2"):
        textcnn_v1.load(tmp_path)


def test_an_estimators_text_graph_stands_in_for_its_meta_file(tmp_path):
    run = copy_of(FORMS / "estimator", tmp_path)
    next(run.glob("*.meta")).unlink()
    assert_gives_logits(run, MADE["estimator"])
    with pytest.raises(TextCNNError, match="not frozen"):
        textcnn_v1.load(run / "graph.pbtxt")


def network(ids, columns=3, seed=0):
    """With constants for weights, as in a frozen graph."""
    table, filters, matrix = (
        np.random.default_rng(seed).normal(size=shape).astype(np.float32)
        for shape in ([9, 4], [2, 4, 5], [5, columns])
    )
    maps = tf.nn.conv1d(tf.gather(table, tf.cast(ids, tf.int32)), filters, 1, "VALID")
    return tf.add(tf.reduce_max(maps, 1) @ matrix, 0.5, f"scores{seed}")


def freeze(path, build, kind=tf.int32):
    """`build` takes the ids and returns the logits."""
    with tf.Graph().as_default() as graph, tf.Session() as session:
        logits = build(ids := tf.placeholder(kind, [None, 4], "ids"))
        path.write_bytes(graph.as_graph_def().SerializeToString())
        return {"input_ids": IDS, "logits": session.run(logits, {ids: IDS})}


def with_loss(logits):
    labels = tf.placeholder(tf.int32, [None])
    tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))


@pytest.mark.parametrize(
    ("end", "kind", "multi_label"),
    [
        (lambda x: None, tf.float32, False),
        (lambda x: tf.nn.top_k(tf.nn.softmax(x), 2), tf.int64, False),
        (with_loss, tf.float64, False),
        (lambda x: tf.argmax(tf.round(tf.sigmoid(x)), 1), tf.int32, True),
    ],
)
def test_the_scores_are_found_behind_whatever_follows(tmp_path, end, kind, multi_label):
    case = freeze(path := tmp_path / "m.pb", lambda ids: (x := network(ids), end(x))[0], kind)
    assert_gives_logits(path, case)
    assert textcnn_v1.load(path).multi_label == multi_label


@pytest.mark.parametrize("kind", ["savedmodel", "onnx"])
def test_a_single_sigmoid_decides_between_two_labels(tmp_path, kind):
    path = tmp_path / "m.pb"
    case = freeze(
        path, lambda ids: (x := network(ids, 1), tf.sigmoid(tf.squeeze(x, 1)))[0], tf.float32
    )
    (tmp_path / "vocab.txt").write_text("\n".join(["<PAD>", *"abcdefgh"]))
    options = {"labels": "no,yes", "case": "keep", "unknown_id": 0, **AT_THE_END}
    textcnn_v1.load(path, **options).export(tmp_path / "out", kind)
    yes = 1 / (1 + np.exp(-case["logits"]))
    for model in (textcnn_v1.load(path, **options), textcnn_v1.load(tmp_path / "out")):
        np.testing.assert_allclose(model.logits(IDS), case["logits"], 0, 1e-5)
        np.testing.assert_allclose(
            model.predict_proba(["abcd", "hg"]), np.c_[1 - yes, yes], 0, 1e-5
        )
        assert model.predict(["abcd"]) == ["yes" if yes[0] > 0.5 else "no"]
    if kind == "savedmodel":
        served = tf.saved_model.load_v2(str(tmp_path / "out")).signatures["serving_default"]
        np.testing.assert_allclose(served(ids=tf.constant(IDS))["probabilities"], yes, 0, 1e-5)


def test_one_number_without_a_sigmoid_is_refused(tmp_path):
    freeze(tmp_path / "m.pb", lambda ids: network(ids, 1))
    with pytest.raises(TextCNNError, match="no classifier"):
        textcnn_v1.load(tmp_path)


def test_several_candidates_are_listed(tmp_path, cli):
    def towers(ids):
        tf.nn.softmax(network(tf.placeholder(tf.int32, [None, 4], "other"), seed=1))
        tf.argmax(logits := network(ids), 1, name="best")
        return logits

    case = freeze(path := tmp_path / "m.pb", towers)
    status, _, err = cli("inspect", path)
    assert status == 2 and "--output: scores0, scores1" in err and "--input: ids, other" in err
    for option in ({"input": "ids:0"}, {"output": "best"}, {"output": "scores0:0"}):
        assert_gives_logits(path, case, **option)
    assert "no tensor 'x'" in cli("inspect", path, "--output", "x").err
    assert "does not depend" in cli("inspect", path, "--input", "other", "--output", "best").err


def test_a_pipeline_of_strings_is_cut_off_at_the_ids(tmp_path):
    case = freeze(tmp_path / "plain.pb", network)
    with tf.Graph().as_default() as graph:
        network(tf.strings.to_hash_bucket_fast(tf.placeholder(tf.string, [None, 4]), 9))
    (tmp_path / "m.pb").write_bytes(graph.as_graph_def(add_shapes=True).SerializeToString())
    assert_gives_logits(tmp_path / "m.pb", case)
    assert not textcnn_v1.load(tmp_path / "m.pb").stored.any_length
    with pytest.raises(TextCNNError, match="holds 2 models"):
        textcnn_v1.load(tmp_path)


def test_shards_and_partitions_by_division(tmp_path):
    config = tf.ConfigProto(device_count={"CPU": 2})
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        ids, thirds = tf.placeholder(tf.int32, [None, 4]), tf.fixed_size_partitioner(3)
        with tf.device("/cpu:1"):
            table = tf.get_variable("table", [10, 4], partitioner=thirds)
        embedded = tf.nn.embedding_lookup(table, ids, partition_strategy="div")
        matrix = tf.get_variable("matrix", [4, 3], partitioner=tf.fixed_size_partitioner(2, 1))
        tf.argmax(logits := tf.matmul(tf.reduce_max(embedded, 1), matrix), 1)
        session.run(tf.global_variables_initializer())
        tf.train.Saver(sharded=True).save(session, str(tmp_path / "model"))
        case = {"input_ids": IDS, "logits": session.run(logits, {ids: IDS})}
    assert len(list(tmp_path.glob("*.data-*"))) == 2
    assert_gives_logits(tmp_path, case)
    assert textcnn_v1.load(tmp_path).stored.config.vocab_size == 10


@pytest.mark.parametrize("form", ["frozen", "served"])
@pytest.mark.parametrize("in_function", [False, True])
def test_no_form_runs_an_impure_op(tmp_path, form, in_function):
    written = tmp_path / "written"

    def writing(x):
        with tf.control_dependencies([tf.write_file(str(written), "x")]):
            return x + tf.strings.to_number(tf.read_file(str(written)))

    with tf.Graph().as_default() as graph:
        x = network(tf.placeholder(tf.int32, [None, 4]))
        tf.argmax(
            tf.cond(tf.size(x) > 0, lambda: writing(x), lambda: x) if in_function else writing(x)
        )
    message = graph.as_graph_def()
    assert bool(message.library.function) == in_function
    if form == "served":
        message = SavedModel(meta_graphs=[tf.MetaGraphDef(graph_def=message)])
    path = tmp_path / ("saved_model.pb" if form == "served" else "m.pb")
    path.write_bytes(message.SerializeToString())
    with pytest.raises(TextCNNError, match="not among the pure ops"):
        textcnn_v1.load(path)
    assert not written.exists()


@pytest.mark.parametrize("name", ["m.pb", "m.pbtxt", "saved_model.pb", "m.h5"])
@pytest.mark.parametrize(
    "content", [b"", b"\x0a\xff\x01cut", b"version https://git-lfs.github.com"]
)
def test_a_damaged_file_is_one_message(cli, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    status, out, err = cli("inspect", name)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert name in err and ("Git LFS" if b"lfs" in content else "damaged") in err
