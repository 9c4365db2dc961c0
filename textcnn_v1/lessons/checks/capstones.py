"""The checks of lessons 14 and 15, which go through a whole network and its training."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.comparison import compare_models
from textcnn_v1.data.named import load_named
from textcnn_v1.graph.sessions import assign
from textcnn_v1.lessons import OLD_CHECKPOINT, OLD_RUN
from textcnn_v1.lessons.checks.tools import (
    convolution,
    in_a_session,
    near,
    numbers,
    require,
    require_same,
    require_tensor,
)
from textcnn_v1.names import NAMES
from textcnn_v1.runs.checkpoints import read_checkpoint


def lesson_14(network: Callable, train: Callable) -> str:
    golden, saved = dict(np.load(OLD_RUN / "expected.npz")), read_checkpoint(Path(OLD_CHECKPOINT))
    _whole_network(network, golden, saved)
    batches = list(zip(golden["train_x"], golden["train_y"], strict=True))
    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            losses = train(OLD_CHECKPOINT, batches, 1.0, f"{folder}/end")
        require(np.shape(losses) == (20,), "train should return one loss for each batch.")
        first = golden["train_loss"][0]
        penalty = 0.1 * sum((saved[name] ** 2).sum() / 2 for name in ("W", "output/b"))
        slips = {
            "the loss lacks the L2 penalty.": first - penalty,
            "the penalty is twice too large: tf.nn.l2_loss halves its sum.": first + penalty,
        }
        require_same("the first loss, from before any update,", losses[0], first, slips)
        hint = "the first loss is right, but the second is not. Is Adam's state restored too?"
        require(near(losses[1], golden["train_loss"][1]), f"{hint} Is its rate 1e-3?")
        require_same("the loss", losses, golden["train_loss"])
        require(Path(folder, "end.index").exists(), "no checkpoint has exactly the prefix `end`.")
        after = read_checkpoint(Path(folder, "end"))
        for name in saved:
            require(name in after, f"the new checkpoint lacks {name}.")
            require_same(f"the saved {name}", after[name], golden[f"after/{name}"])
        with tf.Graph().as_default():
            dropped = train(OLD_CHECKPOINT, batches[:1], 0.5, f"{folder}/other")
    require(not near(dropped[0], first), "train does not pass keep_prob on.")
    return "Your scores, twenty losses and final weights are TensorFlow 1.15's."


@in_a_session()
def _whole_network(network: Callable, golden: Mapping, saved: Mapping) -> None:
    session, keep = tf.get_default_session(), tf.placeholder(tf.float32, [])
    scores = require_tensor(network(input_x := tf.placeholder(tf.int32, [None, 16]), keep))
    tensors = [t for op in session.graph.get_operations() for t in op.outputs]
    variables = {variable.op.name: variable for variable in tf.trainable_variables()}
    wanted = [key.removeprefix("grad/") for key in golden if key.startswith("grad/")]
    for name in wanted:
        require(name in variables, f"there is no variable {name}. Yours are {list(variables)}.")
        shape = list(saved[name].shape)
        require(variables[name].shape == shape, f"{name} should have the shape {shape}.")
    assign(session, variables, saved)
    feed = {input_x: golden["input_x"], keep: 1.0}
    if not near(scores.eval(feed), golden["logits"]):
        # However the student has named and shaped them, some tensor must hold each layer.
        layers = [t for t in tensors if t.dtype == tf.float32 and (t.shape.rank or 0) > 1]
        values = [np.squeeze(value) for value in session.run(layers, feed)]
        stages = {"the embedded texts": saved["embedding/W"][golden["input_x"]]}
        for k in (3, 4, 5):
            stages[f"width {k}'s convolution, before the bias"] = golden[f"conv/{k}"]
            stages[f"width {k}'s maximum, after the bias and ReLU"] = golden[f"pooled/{k}"]
        stages["the maxima side by side"] = np.hstack([golden[f"pooled/{k}"] for k in (3, 4, 5)])
        for stage, value in stages.items():
            found = any(near(own, value) for own in values)
            require(found, f"the scores are wrong. The first layer that differs is {stage}.")
        hint = "the features are right, so look at dropout and the linear layer: the scores"
        require_same(hint, scores.eval(feed), golden["logits"])
    # With dropout on the features, a score's mean and variance follow from the output matrix.
    draws = scores.eval({input_x: golden["input_x"][:1].repeat(4000, 0), keep: 0.8})
    features = np.hstack([golden[f"pooled/{k}"][0] for k in (3, 4, 5)])
    spread = np.sqrt(features**2 @ saved["W"] ** 2 * 0.2 / 0.8)
    shift = np.abs(draws.mean(0) - golden["logits"][0])
    alike = np.allclose(draws.std(0), spread, 0.1) and (shift < 0.1 * spread).all()
    require(alike, "dropout should keep each of the 24 features with the chance keep_prob.")


def lesson_15(pooling: Callable, train_both: Callable) -> str:
    for average, pool in ((False, np.max), (True, np.mean)):
        with in_a_session():
            embedded = numbers(2, 9, 4)
            features = require_tensor(pooling(tf.constant(embedded), tf.constant(False), average))
            tf.global_variables_initializer().run()
            weights = {f"network/{v.op.name}": v.eval() for v in tf.global_variables()}
            slips = {
                "with `average`, that is still the maximum.": _pooled(embedded, weights, np.max),
                "that is the sum, not the average.": _pooled(embedded, weights, np.sum),
            }
            require_same("the features", features.eval(), _pooled(embedded, weights, pool), slips)

    sample = load_named("sample").train
    texts, labels = sample.texts, [label for (label,) in sample.labels]
    with tempfile.TemporaryDirectory() as folder:
        train_both(texts[:600], labels[:600], f"{folder}/a", f"{folder}/b")
        runs = []
        for name, pool in (("a", np.max), ("b", np.mean)):
            require(Path(folder, name).exists(), f"there is no run in the folder `{name}`.")
            with textcnn_v1.load(Path(folder, name)) as model:
                runs.append(run := model.stored)
                table = run.weights[NAMES[run.config.names].embedding]
                wanted = _pooled(table[model.encode(texts[:9])], run.weights, pool)
                hint = f"the run in `{name}` should take the {pool.__name__}."
                require(near(model.features(texts[:9]), wanted), hint)
        a, b = runs
        fair = a.settings == b.settings and np.array_equal(a.trained_on, b.trained_on)
        require(fair, "the runs differ in their data, settings or seed, and not only in pooling.")
        report = compare_models(a, b, 1e-5, sample.take(range(600, 1000)))
    maximum, mean = (report["scores"][side]["accuracy"] for side in "ab")
    p_value, scores = report["p_value"], f"The maximum scores {maximum:.1%}, the average {mean:.1%}"
    verdict = "hardly chance" if p_value < 0.05 else "no proof that either is better"
    return f"{scores}. With p = {p_value:.2g}, that is {verdict}."


def _pooled(embedded: np.ndarray, weights: Mapping, pool: Callable) -> np.ndarray:
    pairs = [(f"network/W{width}", f"network/b{width}") for width in (3, 4, 5)]
    known = all(name in weights for pair in pairs for name in pair)
    require(known, "the network should be `pooling`, with the variables that it came with.")
    convs = (convolution(embedded, weights[filters]) + weights[bias] for filters, bias in pairs)
    return np.hstack([pool(np.maximum(conv, 0), axis=1) for conv in convs])
