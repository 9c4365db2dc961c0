"""Checks of the exercises. Each takes the student's functions by name, and says what is wrong."""

import inspect
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from numpy.lib.stride_tricks import sliding_window_view

import textcnn_v1
from textcnn_v1.comparison import compare_models
from textcnn_v1.config import preset_config
from textcnn_v1.data.named import load_named
from textcnn_v1.errors import cause_of
from textcnn_v1.graph.sessions import assign
from textcnn_v1.lessons import OLD_CHECKPOINT, OLD_RUN, answers
from textcnn_v1.names import NAMES
from textcnn_v1.runs.checkpoints import read_checkpoint


class Wrong(Exception):
    """What is wrong with a student's work."""


def check(number: int, work: dict[str, Any]) -> bool:
    """Say whether the functions in `work`, such as `globals()`, solve that lesson's exercise."""
    right, message = judge(number, work)
    print(message)
    return right


def judge(number: int, work: dict[str, Any] | Path) -> tuple[bool, str]:
    """Whether it is right, and a message. A file is run first."""
    names = work if isinstance(work, dict) else {"__name__": "exercise", "__file__": str(work)}
    try:
        if isinstance(work, Path):
            exec(compile(work.read_bytes(), work, "exec"), names)
        functions = (names.get(name, partial(_missing, name)) for name in _wanted(number))
        remark = _checker(number)(*functions)
    except Wrong as error:
        return False, f"Not yet: {error}"
    except SystemExit:
        return False, "Not yet: the file ends the program before it can be checked."
    except Exception as error:
        own = (f for f, _ in traceback.walk_tb(error.__traceback__) if f.f_globals is names)
        where = "".join(f"in {f.f_code.co_name}, line {f.f_lineno}: " for f in list(own)[-1:])
        if isinstance(error, NotImplementedError):
            return False, f"Not yet: {where}this is still to be written."
        return False, f"Not yet: {where}{type(error).__name__}: {cause_of(error)}"
    return True, f"Right. {remark or ''}".strip()


def answer(number: int) -> str:
    return "\n\n".join(inspect.getsource(getattr(answers, name)) for name in _wanted(number))


def _checker(number: int) -> Callable[..., str | None]:
    return globals()[f"_lesson_{number}"]


def _wanted(number: int) -> list[str]:
    return list(inspect.signature(_checker(number)).parameters)


def _missing(name: str, *_: Any) -> None:
    """Stands in for a function, so that those before it are still checked."""
    raise Wrong(f"the next thing to write is the function {name}.")


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


def _near(found: Any, wanted: Any) -> bool:
    return np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, 1e-4, 1e-5)


def _same(what: str, found: Any, wanted: Any, slips: Mapping[str, Any] | None = None) -> None:
    """`slips` are the results of common mistakes, by what to say of each."""
    _require(found is not None, f"nothing was returned for {what}.")
    _require(not tf.is_tensor(found), f"{what} should be a value, not a tensor.")
    if _near(found, wanted):
        return
    for hint, result in (slips or {}).items():
        _require(not _near(found, result), hint)
    ours, theirs = np.asarray(wanted), np.asarray(found)
    shapes = f"{list(ours.shape)}, not {list(theirs.shape)}"
    _require(ours.shape == theirs.shape, f"{what} should have the shape {shapes}.")
    worst = np.unravel_index(np.abs(ours - theirs).argmax(), ours.shape)
    place = f" at {list(map(int, worst))}" if worst else ""
    raise Wrong(f"{what}{place} should be {ours[worst]:.6g}, not {theirs[worst]:.6g}.")


def _tensor(result: Any) -> tf.Tensor:
    _require(tf.is_tensor(result), f"return a tensor, not {result!r:.40}.")
    return result


def _forbid(part: str, otherwise: str) -> None:
    _require(all(part not in op.type for op in tf.get_default_graph().get_operations()), otherwise)


def _numbers(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def _convolution(embedded: np.ndarray, filters: np.ndarray) -> np.ndarray:
    return np.einsum("bpek,kef->bpf", sliding_window_view(embedded, len(filters), 1), filters)


def _small_net() -> tuple[textcnn_v1.TextCNN, np.ndarray, np.ndarray]:
    """With batch norm; and a batch for it."""
    net = textcnn_v1.TextCNN(6, 2, 9, 4, [3], 4, config=preset_config("blog-bn"))
    random = np.random.default_rng(0)
    return net, random.integers(9, size=(10, 6)), np.eye(2)[[0] * 8 + [1] * 2]


@contextmanager
def _in_a_session() -> Iterator[None]:
    with tf.Graph().as_default(), tf.Session():
        tf.set_random_seed(0)
        yield


@_in_a_session()
def _lesson_1(count_up: Callable) -> None:
    session, total = tf.get_default_session(), tf.constant(7)
    found = count_up(session, total, 4)
    added = len(session.graph.get_operations()) - 1
    _require(not added, f"four steps added {added} operations to the graph.")
    _same("the list", found, [7, 8, 9, 10])


@_in_a_session()
def _lesson_2(pad_in_front: Callable) -> None:
    padded = _tensor(pad_in_front(input_x := tf.placeholder(tf.int32, [None, 3])))
    for batch in ([[4, 9, 2]], [[7, 1, 0], [3, 5, 8], [6, 0, 0]]):
        _same("the padded batch", padded.eval({input_x: batch}), [[0, 0, *row] for row in batch])


@_in_a_session()
def _lesson_3(score: Callable) -> None:
    scores = [_tensor(score(tf.constant(features := _numbers(2, 3)))) for _ in range(3)]
    names = [variable.op.name for variable in tf.global_variables()]
    _require(names == ["score/W"], f"three calls should share score/W, but they made {names}.")
    tf.global_variables_initializer().run()
    for tensor in scores:
        _same("the score", tensor.eval(), features @ tf.global_variables()[0].eval())


@_in_a_session()
def _lesson_4(look_up: Callable) -> None:
    table, ids = _numbers(7, 4), [[3, 1, 4], [1, 5, 0]]
    embedded = _tensor(look_up(tf.constant(table), tf.constant(ids)))
    _forbid("Gather", "that is still a lookup. Which row, times the table, gives its row 3?")
    _same("the result", embedded.eval(), table[ids])


@_in_a_session()
def _lesson_5(convolve: Callable) -> None:
    for width in (3, 2):
        embedded, filters = _numbers(2, 7, 4), _numbers(width, 4, 5)
        conv = _tensor(convolve(tf.constant(embedded), tf.constant(filters)))
        _forbid("Conv", "that is still TensorFlow's convolution. Use slices and `@`.")
        slips = {
            "the filter is upside down.": _convolution(embedded, filters[::-1]),
            "the last place is missing: there are L-k+1.": _convolution(embedded, filters)[:, :-1],
        }
        _same("the result", conv.eval(), _convolution(embedded, filters), slips)


@_in_a_session()
def _lesson_6(max_over_words: Callable) -> None:
    responses, lengths = _numbers(3, 6, 4) - 1, np.array([2, 6, 1], np.int32)
    inside = (np.arange(6) < lengths[:, None])[:, :, None]
    pooled = _tensor(max_over_words(tf.constant(responses), tf.constant(lengths)))
    slips = {
        "places in the padding can still win.": responses.max(1),
        "a masked place is 0 now, which beats a negative response.": (responses * inside).max(1),
    }
    _same("the maximum", pooled.eval(), np.where(inside, responses, -np.inf).max(1), slips)


@_in_a_session()
def _lesson_7(training_step: Callable) -> None:
    (net, x, y), session = _small_net(), tf.get_default_session()
    _require((train_op := training_step(net.loss)) is not None, "return the operation.")
    session.run(tf.global_variables_initializer())
    before = session.run(net.variables)
    feed = {net.input_x: x, net.input_y: y, net.dropout_keep_prob: 1.0, net.is_training: True}
    session.run(train_op, feed)
    for name in (net.names.output, *net.names.norm(3)[1:]):
        moved = (session.run(net.variables[name]) != before[name]).any()
        _require(moved, f"a step left {name} as it was.")


@_in_a_session()
def _lesson_8(bias_gradient: Callable) -> None:
    scores, labels, bias = _numbers(5, 3), np.eye(3)[[0, 2, 2, 1, 2]], tf.zeros([3])
    loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels, scores + bias))
    wanted = tf.gradients(loss, bias)[0].eval()
    slips = {
        "the sign is wrong: a gradient points to where the loss grows.": -wanted,
        "the loss is the batch's mean, not its sum.": wanted * 5,
        "these are scores, not yet probabilities.": (scores - labels).mean(0),
    }
    _same("the gradient", bias_gradient(scores, labels), wanted, slips)


@_in_a_session()
def _lesson_9(dev_loss: Callable) -> None:
    (net, x, y), session = _small_net(), tf.get_default_session()
    session.run(tf.global_variables_initializer())
    # Initial weights are so small that any feed would give about the same loss.
    session.run([weight.assign(_numbers(*weight.shape)) for weight in tf.trainable_variables()])
    batches = [(x[:8], y[:8]), (x[8:], y[8:])]
    found, again = (dev_loss(session, net, batches) for _ in range(2))
    _require(found is None or _near(found, again), "two calls differ. What is random in a step?")

    def losses(is_training: bool) -> list[float]:
        feed = {net.dropout_keep_prob: 1.0, net.is_training: is_training}
        return [net.loss.eval({net.input_x: x, net.input_y: y, **feed}) for x, y in batches]

    hint = "a text's loss depends on the others in its batch. Which statistics normalise it?"
    _require(not any(_near(found, np.average(losses(True), 0, w)) for w in (None, [8, 2])), hint)
    slips = {"the last batch is short, but counts as much as a full one.": np.mean(losses(False))}
    _same("the loss", found, np.average(losses(False), weights=[8, 2]), slips)


def _lesson_10(saved_scores: Callable) -> None:
    golden = dict(np.load(OLD_RUN / "expected.npz"))
    with tf.Graph().as_default():
        found = saved_scores(OLD_CHECKPOINT, golden["input_x"])
    with tf.Graph().as_default():
        again = saved_scores(OLD_CHECKPOINT, golden["input_x"])
    steady = not isinstance(found, np.ndarray) or _near(found, again)
    _require(steady, "two calls differ. Is dropout off, and are the weights the restored ones?")
    _same("the scores", found, golden["logits"])


@_in_a_session()
def _lesson_11(filter_widths: Callable) -> None:
    slips = {"each width comes three times. Look at the names.": np.repeat([3, 4, 5], 3)}
    _same("the widths", filter_widths(OLD_CHECKPOINT), [3, 4, 5], slips)
    textcnn_v1.TextCNN(12, 2, 9, 4, [10, 2], 3, config=preset_config("blog-bn"))
    tf.global_variables_initializer().run()
    with tempfile.TemporaryDirectory() as folder:
        prefix = tf.train.Saver().save(tf.get_default_session(), f"{folder}/model")
        _same("the widths under brightmart's names", filter_widths(prefix), [2, 10])


def _lesson_12(fold_norm: Callable) -> None:
    filters, (bias, beta, mean, spread) = _numbers(3, 4, 1, 5), _numbers(4, 5)
    variance = spread**2 / 10
    found = fold_norm(*(array.copy() for array in (filters, bias, beta, mean, variance)))
    _require(isinstance(found, list | tuple) and len(found) == 2, "return a kernel and a bias.")
    scale = 1 / np.sqrt(variance + 1e-3)
    slips = {
        "the kernel lacks batch norm's division.": filters[:, :, 0],
        "epsilon is missing.": filters[:, :, 0] / np.sqrt(variance),
    }
    _same("the kernel", found[0], filters[:, :, 0] * scale, slips)
    slips = {"the bias comes after the norm, so it is not scaled.": (bias - mean) * scale + beta}
    _same("the bias", found[1], bias + beta - mean * scale, slips)


@_in_a_session()
def _lesson_13(bag_of_words: Callable) -> None:
    scores = _tensor(bag_of_words(input_x := tf.placeholder(tf.int32, [None, 5], "input_x")))
    ops = scores.graph.get_operations()
    boxes = list(dict.fromkeys(op.name.partition("/")[0] for op in ops if op is not input_x.op))
    _require(boxes == ["embedding", "pool", "output"], f"TensorBoard would show {boxes}.")
    _same("the scores' shape", scores.shape.as_list()[1:], [2])


def _lesson_14(network: Callable, train: Callable) -> str:
    golden, saved = dict(np.load(OLD_RUN / "expected.npz")), read_checkpoint(Path(OLD_CHECKPOINT))
    _whole_network(network, golden, saved)
    batches = list(zip(golden["train_x"], golden["train_y"], strict=True))
    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            losses = train(OLD_CHECKPOINT, batches, 1.0, f"{folder}/end")
        _require(np.shape(losses) == (20,), "train should return one loss for each batch.")
        first = golden["train_loss"][0]
        penalty = 0.1 * sum((saved[name] ** 2).sum() / 2 for name in ("W", "output/b"))
        slips = {
            "the loss lacks the L2 penalty.": first - penalty,
            "the penalty is twice too large: tf.nn.l2_loss halves its sum.": first + penalty,
        }
        _same("the first loss, from before any update,", losses[0], first, slips)
        hint = "the first loss is right, but the second is not. Is Adam's state restored too?"
        _require(_near(losses[1], golden["train_loss"][1]), f"{hint} Is its rate 1e-3?")
        _same("the loss", losses, golden["train_loss"])
        _require(Path(folder, "end.index").exists(), "no checkpoint has exactly the prefix `end`.")
        after = read_checkpoint(Path(folder, "end"))
        for name in saved:
            _require(name in after, f"the new checkpoint lacks {name}.")
            _same(f"the saved {name}", after[name], golden[f"after/{name}"])
        with tf.Graph().as_default():
            dropped = train(OLD_CHECKPOINT, batches[:1], 0.5, f"{folder}/other")
    _require(not _near(dropped[0], first), "train does not pass keep_prob on.")
    return "Your scores, twenty losses and final weights are TensorFlow 1.15's."


@_in_a_session()
def _whole_network(network: Callable, golden: Mapping, saved: Mapping) -> None:
    session, keep = tf.get_default_session(), tf.placeholder(tf.float32, [])
    scores = _tensor(network(input_x := tf.placeholder(tf.int32, [None, 16]), keep))
    tensors = [t for op in session.graph.get_operations() for t in op.outputs]
    variables = {variable.op.name: variable for variable in tf.trainable_variables()}
    wanted = [key.removeprefix("grad/") for key in golden if key.startswith("grad/")]
    for name in wanted:
        _require(name in variables, f"there is no variable {name}. Yours are {list(variables)}.")
        shape = list(saved[name].shape)
        _require(variables[name].shape == shape, f"{name} should have the shape {shape}.")
    assign(session, variables, saved)
    feed = {input_x: golden["input_x"], keep: 1.0}
    if not _near(scores.eval(feed), golden["logits"]):
        # However the student has named and shaped them, some tensor must hold each layer.
        layers = [t for t in tensors if t.dtype == tf.float32 and (t.shape.rank or 0) > 1]
        values = [np.squeeze(value) for value in session.run(layers, feed)]
        stages = {"the embedded texts": saved["embedding/W"][golden["input_x"]]}
        for k in (3, 4, 5):
            stages[f"width {k}'s convolution, before the bias"] = golden[f"conv/{k}"]
            stages[f"width {k}'s maximum, after the bias and ReLU"] = golden[f"pooled/{k}"]
        stages["the maxima side by side"] = np.hstack([golden[f"pooled/{k}"] for k in (3, 4, 5)])
        for stage, value in stages.items():
            found = any(_near(own, value) for own in values)
            _require(found, f"the scores are wrong. The first layer that differs is {stage}.")
        hint = "the features are right, so look at dropout and the linear layer: the scores"
        _same(hint, scores.eval(feed), golden["logits"])
    # With dropout on the features, a score's mean and variance follow from the output matrix.
    draws = scores.eval({input_x: golden["input_x"][:1].repeat(4000, 0), keep: 0.8})
    features = np.hstack([golden[f"pooled/{k}"][0] for k in (3, 4, 5)])
    spread = np.sqrt(features**2 @ saved["W"] ** 2 * 0.2 / 0.8)
    shift = np.abs(draws.mean(0) - golden["logits"][0])
    alike = np.allclose(draws.std(0), spread, 0.1) and (shift < 0.1 * spread).all()
    _require(alike, "dropout should keep each of the 24 features with the chance keep_prob.")


def _lesson_15(pooling: Callable, train_both: Callable) -> str:
    for average, pool in ((False, np.max), (True, np.mean)):
        with _in_a_session():
            embedded = _numbers(2, 9, 4)
            features = _tensor(pooling(tf.constant(embedded), tf.constant(False), average))
            tf.global_variables_initializer().run()
            weights = {f"network/{v.op.name}": v.eval() for v in tf.global_variables()}
            slips = {
                "with `average`, that is still the maximum.": _pooled(embedded, weights, np.max),
                "that is the sum, not the average.": _pooled(embedded, weights, np.sum),
            }
            _same("the features", features.eval(), _pooled(embedded, weights, pool), slips)

    sample = load_named("sample").train
    texts, labels = sample.texts, [label for (label,) in sample.labels]
    with tempfile.TemporaryDirectory() as folder:
        train_both(texts[:600], labels[:600], f"{folder}/a", f"{folder}/b")
        runs = []
        for name, pool in (("a", np.max), ("b", np.mean)):
            _require(Path(folder, name).exists(), f"there is no run in the folder `{name}`.")
            with textcnn_v1.load(Path(folder, name)) as model:
                runs.append(run := model.stored)
                table = run.weights[NAMES[run.config.names].embedding]
                wanted = _pooled(table[model.encode(texts[:9])], run.weights, pool)
                hint = f"the run in `{name}` should take the {pool.__name__}."
                _require(_near(model.features(texts[:9]), wanted), hint)
        a, b = runs
        fair = a.settings == b.settings and np.array_equal(a.trained_on, b.trained_on)
        _require(fair, "the runs differ in their data, settings or seed, and not only in pooling.")
        report = compare_models(a, b, 1e-5, sample.take(range(600, 1000)))
    maximum, mean = (report["scores"][side]["accuracy"] for side in "ab")
    p_value, scores = report["p_value"], f"The maximum scores {maximum:.1%}, the average {mean:.1%}"
    verdict = "hardly chance" if p_value < 0.05 else "no proof that either is better"
    return f"{scores}. With p = {p_value:.2g}, that is {verdict}."


def _pooled(embedded: np.ndarray, weights: Mapping, pool: Callable) -> np.ndarray:
    pairs = [(f"network/W{width}", f"network/b{width}") for width in (3, 4, 5)]
    known = all(name in weights for pair in pairs for name in pair)
    _require(known, "the network should be `pooling`, with the variables that it came with.")
    convs = (_convolution(embedded, weights[filters]) + weights[bias] for filters, bias in pairs)
    return np.hstack([pool(np.maximum(conv, 0), axis=1) for conv in convs])
