"""A model at work: in forked workers, in threads, pickled, in a pipe, and at large sizes."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Timer

import numpy as np
import pytest

import textcnn_v1
from tests.shared import PROGRAM, only_in_ci, succeed
from textcnn_v1.bundle import numbered, write_bundle
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.names import weight_shapes

FORKED = """
import multiprocessing, sys, textcnn_v1
texts = ["wonderful", "awful"] * 5000
models = [textcnn_v1.load(sys.argv[1], engine=engine) for engine in ("fast", "literal")]
expected, _ = [model.predict(texts) for model in models]

def work(i):
    try:
        return models[i].predict(texts) == expected
    except textcnn_v1.TextCNNError as error:
        return str(error)

with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(work, [0, 0, 1]), sep="\\n")
"""


@only_in_ci
def test_a_forked_worker_predicts_or_hears_why_a_session_cannot(default_run):
    lines = succeed(sys.executable, "-c", FORKED, default_run, timeout=120).stdout.splitlines()
    assert lines[:2] == ["True", "True"] and "Load this model in each worker" in lines[2]


@pytest.mark.parametrize("engine", ["fast", "literal"])
def test_threads_and_pickles_give_the_same_answers(default_run, sample, engine):
    texts, model = sample[0][:200], textcnn_v1.load(default_run, engine=engine)
    expected = textcnn_v1.load(default_run).predict_proba(texts)
    with ThreadPoolExecutor(8) as pool:
        found = np.vstack(list(pool.map(model.predict_proba, ([text] for text in texts))))
    np.testing.assert_allclose(found, expected, 0, 1e-5)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(model)).predict_proba(texts), found, 0, 1e-5
    )


def test_an_answer_does_not_depend_on_earlier_texts(default_run, sample):
    fresh, used = textcnn_v1.load(default_run), textcnn_v1.load(default_run)
    for word in " ".join(texts := sample[0][:50]).split():
        used.predict([word])
    assert (used.predict_proba(texts) == fresh.predict_proba(texts)).all()


@pytest.mark.parametrize("spelt", [str, lambda text: json.dumps({"id": 7, "text": text})])
def test_a_pipe_gets_each_answer_before_it_sends_the_next_line(default_run, spelt):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*PROGRAM, "predict", default_run, "-", "--json"], **pipes, text=True
    ) as p:
        (deadline := Timer(60, p.kill)).start()
        for text in ("2 stars, awful", "", "wonderful", "龘"):
            print(spelt(text), file=p.stdin, flush=True)
            assert json.loads(p.stdout.readline())["text"] == text
        deadline.cancel()
        assert p.communicate() == (
            "",
            "2 of 4 texts had no known word, so their labels mean little.\n",
        )


MEASURED = """
import sys, numpy as np, textcnn_v1
model = textcnn_v1.load(sys.argv[1])
words = np.random.default_rng(0).integers(500_000, size=(100, 2000)).astype(str).tolist()
assert len(model.predict(map(" ".join, words))) == 100
assert len(model.predict(["1 2 3"] * 2000)) == 2000
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("words", [50_000, 500_000])  # With a table of products, and without.
@only_in_ci
def test_memory_stays_near_the_weights(tmp_path, britz_run, words):
    stored = textcnn_v1.load(britz_run).stored
    sizes = {"vocab_size": words, "sequence_length": 2000, "num_classes": 10_000}
    config = replace(stored.config, **sizes, embedding_size=32, num_filters=128)
    weights = {name: np.ones(shape, "f") for name, shape in weight_shapes(config).items()}
    vocabulary = Vocabulary(list(numbered(words)), "unicode", 2000, 1)
    parts = {"config": config, "weights": weights, "vocabulary": vocabulary}
    write_bundle(replace(stored, **parts, labels=numbered(10_000)), tmp_path)
    peak = 1024 * int(succeed(sys.executable, "-c", MEASURED, tmp_path).stdout)
    assert peak < sum(w.nbytes for w in weights.values()) + 500e6
