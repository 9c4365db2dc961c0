"""Hostile and damaged files do no harm, and get one clear error."""

import os
import pickle
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcnn_v1
from tests.legacy.edits import edited_graph
from tests.shared import GOLDEN, copy_of, golden
from textcnn_v1 import TextCNNError
from textcnn_v1.legacy.pickles import Inert, processor_pickle
from textcnn_v1.legacy.word_lists import read_word_list

STRING = 7  # TensorFlow's number for this type.


@pytest.fixture
def run(tmp_path):
    return copy_of(GOLDEN / "britz", tmp_path)


@pytest.mark.parametrize("protocol", [0, 2, 4])
def test_a_pickle_runs_no_code(run, tmp_path, cli, protocol):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "trapped"),)

    (run / "vocab").write_bytes(pickle.dumps({"a": Trap()}, protocol))
    result = cli("predict", run, "--text", "fine")
    assert result.status == 2 and "mkdir" in result.err
    assert not (tmp_path / "trapped").exists()


def test_a_pickle_cannot_change_our_classes(tmp_path):
    (tmp_path / "vocab.pkl").write_bytes(b"c__builtin__\nobject\n(N}Vmark\nI1\nstb.")
    with pytest.raises(TextCNNError):
        read_word_list(tmp_path / "vocab.pkl", None)
    assert not hasattr(Inert, "mark")


def add_file_writer(graph, path):
    for name, text in (("name", str(path)), ("content", "x")):
        node = graph.node.add(name=name, op="Const")
        node.attr["dtype"].type = node.attr["value"].tensor.dtype = STRING
        node.attr["value"].tensor.string_val.append(text.encode())
    graph.node.add(name="write", op="WriteFile", input=["name", "content"])


def test_a_file_writing_op_is_never_run(run, tmp_path):
    with edited_graph(run) as (graph, nodes):
        add_file_writer(graph, tmp_path / "written")
        for name in ("output/scores", "save/restore_all"):
            nodes[name].input.append("^write")
        next(node for node in graph.node if node.op == "Relu").op = "Elu"
    model = textcnn_v1.load(run)
    assert not model.stored.rebuilt and np.isfinite(model.predict_proba(["fine"])).all()
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize("op", ["PyFunc", "ReadFile", "AssignAdd", "PartitionedCall"])
def test_an_impure_op_on_the_way_is_refused(run, op):
    with edited_graph(run) as (graph, _):
        next(node for node in graph.node if node.op == "Relu").op = op
    with pytest.raises(TextCNNError, match=op):
        textcnn_v1.load(run)


def test_a_function_cannot_pose_as_a_pure_op(run, tmp_path):
    with edited_graph(run) as (graph, nodes):
        function = graph.library.function.add()
        function.signature.name = "branch"
        function.node_def.add(name="write", op="WriteFile")
        nodes["output/scores"].attr["then_branch"].func.name = "branch"
    with pytest.raises(TextCNNError, match="WriteFile"):
        textcnn_v1.load(run)


@pytest.mark.parametrize(("node", "size"), [("input_x", 10**7), ("embedding/W", 10**10)])
def test_absurd_shapes_are_refused(run, node, size):
    with edited_graph(run) as (_, nodes):
        nodes[node].attr["shape"].shape.dim[1].size = size
    with pytest.raises(TextCNNError, match="absurd|limit|does not run"):
        textcnn_v1.load(run)


@pytest.mark.parametrize("suffix", [".meta", ".index", ".data-00000-of-00001"])
@pytest.mark.parametrize("fault", ["half", "empty", "pointer"])
def test_a_damaged_file_is_one_message(run, cli, suffix, fault):
    file = run / "checkpoints" / f"model-300{suffix}"
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
    half = file.read_bytes()[: file.stat().st_size // 2 | 1]
    file.write_bytes({"half": half, "empty": b"", "pointer": pointer}[fault])
    status, out, err = cli("predict", run, "--text", "fine")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "model-300" in err and ("Git LFS" if fault == "pointer" else "damaged") in err


def test_missing_and_mismatched_files_are_named(run):
    folder = run / "checkpoints"
    shutil.copy(GOLDEN / "britz-5class/checkpoints/model-300.meta", folder)
    with pytest.raises(TextCNNError, match="does not belong"):
        textcnn_v1.load(run)
    next(folder.glob("*.data*")).unlink()
    with pytest.raises(TextCNNError, match="no .data"):
        textcnn_v1.load(run)


def test_a_vocabulary_of_the_wrong_size_is_a_fault(run, cli):
    (run / "vocab").write_bytes(processor_pickle(golden("britz")[0]["vocabulary"][:-1], 14))
    assert "wrong size" in cli("inspect", run, "--json").json["faults"][0]
    result = cli("predict", run, "--text", "fine")
    assert result.status == 2 and "wrong size" in result.err


@given(st.lists(st.text(), min_size=1, max_size=300, unique=True), st.integers(1, 999))
def test_our_pickle_reads_back(tmp_path_factory, words, length):
    path = tmp_path_factory.getbasetemp() / "vocab"
    path.write_bytes(processor_pickle(words, length))
    assert read_word_list(path, None)[:3] == (words, "processor", length)


@given(st.data())
def test_a_scrambled_pickle_is_read_or_refused(tmp_path_factory, data):
    content = bytearray((GOLDEN / "britz/vocab").read_bytes())
    content[data.draw(st.integers(2, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "vocab"
    path.write_bytes(content)
    try:
        assert all(isinstance(word, str) for word in read_word_list(path, None).words)
    except TextCNNError as error:
        assert str(path) in str(error)
