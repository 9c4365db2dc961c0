"""The checks of lessons 1 to 13. Each takes the student's functions by name."""

import tempfile
from collections.abc import Callable

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.config import preset_config
from textcnn_v1.lessons import OLD_CHECKPOINT, OLD_RUN
from textcnn_v1.lessons.checks.tools import (
    convolution,
    forbid_op,
    in_a_session,
    near,
    numbers,
    require,
    require_same,
    require_tensor,
)


@in_a_session()
def lesson_1(count_up: Callable) -> None:
    session, total = tf.get_default_session(), tf.constant(7)
    found = count_up(session, total, 4)
    added = len(session.graph.get_operations()) - 1
    require(not added, f"four steps added {added} operations to the graph.")
    require_same("the list", found, [7, 8, 9, 10])


@in_a_session()
def lesson_2(pad_in_front: Callable) -> None:
    padded = require_tensor(pad_in_front(input_x := tf.placeholder(tf.int32, [None, 3])))
    for batch in ([[4, 9, 2]], [[7, 1, 0], [3, 5, 8], [6, 0, 0]]):
        require_same(
            "the padded batch", padded.eval({input_x: batch}), [[0, 0, *row] for row in batch]
        )


@in_a_session()
def lesson_3(score: Callable) -> None:
    scores = [require_tensor(score(tf.constant(features := numbers(2, 3)))) for _ in range(3)]
    names = [variable.op.name for variable in tf.global_variables()]
    require(names == ["score/W"], f"three calls should share score/W, but they made {names}.")
    tf.global_variables_initializer().run()
    for tensor in scores:
        require_same("the score", tensor.eval(), features @ tf.global_variables()[0].eval())


@in_a_session()
def lesson_4(look_up: Callable) -> None:
    table, ids = numbers(7, 4), [[3, 1, 4], [1, 5, 0]]
    embedded = require_tensor(look_up(tf.constant(table), tf.constant(ids)))
    forbid_op("Gather", "that is still a lookup. Which row, times the table, gives its row 3?")
    require_same("the result", embedded.eval(), table[ids])


@in_a_session()
def lesson_5(convolve: Callable) -> None:
    for width in (3, 2):
        embedded, filters = numbers(2, 7, 4), numbers(width, 4, 5)
        conv = require_tensor(convolve(tf.constant(embedded), tf.constant(filters)))
        forbid_op("Conv", "that is still TensorFlow's convolution. Use slices and `@`.")
        slips = {
            "the filter is upside down.": convolution(embedded, filters[::-1]),
            "the last place is missing: there are L-k+1.": convolution(embedded, filters)[:, :-1],
        }
        require_same("the result", conv.eval(), convolution(embedded, filters), slips)


@in_a_session()
def lesson_6(max_over_words: Callable) -> None:
    responses, lengths = numbers(3, 6, 4) - 1, np.array([2, 6, 1], np.int32)
    inside = (np.arange(6) < lengths[:, None])[:, :, None]
    pooled = require_tensor(max_over_words(tf.constant(responses), tf.constant(lengths)))
    slips = {
        "places in the padding can still win.": responses.max(1),
        "a masked place is 0 now, which beats a negative response.": (responses * inside).max(1),
    }
    require_same("the maximum", pooled.eval(), np.where(inside, responses, -np.inf).max(1), slips)


@in_a_session()
def lesson_7(training_step: Callable) -> None:
    (net, x, y), session = _small_net(), tf.get_default_session()
    require((train_op := training_step(net.loss)) is not None, "return the operation.")
    session.run(tf.global_variables_initializer())
    before = session.run(net.variables)
    feed = {net.input_x: x, net.input_y: y, net.dropout_keep_prob: 1.0, net.is_training: True}
    session.run(train_op, feed)
    for name in (net.names.output, *net.names.norm(3)[1:]):
        moved = (session.run(net.variables[name]) != before[name]).any()
        require(moved, f"a step left {name} as it was.")


@in_a_session()
def lesson_8(bias_gradient: Callable) -> None:
    scores, labels, bias = numbers(5, 3), np.eye(3)[[0, 2, 2, 1, 2]], tf.zeros([3])
    loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels, scores + bias))
    wanted = tf.gradients(loss, bias)[0].eval()
    slips = {
        "the sign is wrong: a gradient points to where the loss grows.": -wanted,
        "the loss is the batch's mean, not its sum.": wanted * 5,
        "these are scores, not yet probabilities.": (scores - labels).mean(0),
    }
    require_same("the gradient", bias_gradient(scores, labels), wanted, slips)


@in_a_session()
def lesson_9(dev_loss: Callable) -> None:
    (net, x, y), session = _small_net(), tf.get_default_session()
    session.run(tf.global_variables_initializer())
    # Initial weights are so small that any feed would give about the same loss.
    session.run([weight.assign(numbers(*weight.shape)) for weight in tf.trainable_variables()])
    batches = [(x[:8], y[:8]), (x[8:], y[8:])]
    found, again = (dev_loss(session, net, batches) for _ in range(2))
    require(found is None or near(found, again), "two calls differ. What is random in a step?")

    def losses(is_training: bool) -> list[float]:
        feed = {net.dropout_keep_prob: 1.0, net.is_training: is_training}
        return [net.loss.eval({net.input_x: x, net.input_y: y, **feed}) for x, y in batches]

    hint = "a text's loss depends on the others in its batch. Which statistics normalise it?"
    require(not any(near(found, np.average(losses(True), 0, w)) for w in (None, [8, 2])), hint)
    slips = {"the last batch is short, but counts as much as a full one.": np.mean(losses(False))}
    require_same("the loss", found, np.average(losses(False), weights=[8, 2]), slips)


def lesson_10(saved_scores: Callable) -> None:
    golden = dict(np.load(OLD_RUN / "expected.npz"))
    with tf.Graph().as_default():
        found = saved_scores(OLD_CHECKPOINT, golden["input_x"])
    with tf.Graph().as_default():
        again = saved_scores(OLD_CHECKPOINT, golden["input_x"])
    steady = not isinstance(found, np.ndarray) or near(found, again)
    require(steady, "two calls differ. Is dropout off, and are the weights the restored ones?")
    require_same("the scores", found, golden["logits"])


@in_a_session()
def lesson_11(filter_widths: Callable) -> None:
    slips = {"each width comes three times. Look at the names.": np.repeat([3, 4, 5], 3)}
    require_same("the widths", filter_widths(OLD_CHECKPOINT), [3, 4, 5], slips)
    textcnn_v1.TextCNN(12, 2, 9, 4, [10, 2], 3, config=preset_config("blog-bn"))
    tf.global_variables_initializer().run()
    with tempfile.TemporaryDirectory() as folder:
        prefix = tf.train.Saver().save(tf.get_default_session(), f"{folder}/model")
        require_same("the widths under brightmart's names", filter_widths(prefix), [2, 10])


def lesson_12(fold_norm: Callable) -> None:
    filters, (bias, beta, mean, spread) = numbers(3, 4, 1, 5), numbers(4, 5)
    variance = spread**2 / 10
    found = fold_norm(*(array.copy() for array in (filters, bias, beta, mean, variance)))
    require(isinstance(found, list | tuple) and len(found) == 2, "return a kernel and a bias.")
    scale = 1 / np.sqrt(variance + 1e-3)
    slips = {
        "the kernel lacks batch norm's division.": filters[:, :, 0],
        "epsilon is missing.": filters[:, :, 0] / np.sqrt(variance),
    }
    require_same("the kernel", found[0], filters[:, :, 0] * scale, slips)
    slips = {"the bias comes after the norm, so it is not scaled.": (bias - mean) * scale + beta}
    require_same("the bias", found[1], bias + beta - mean * scale, slips)


@in_a_session()
def lesson_13(bag_of_words: Callable) -> None:
    scores = require_tensor(bag_of_words(input_x := tf.placeholder(tf.int32, [None, 5], "input_x")))
    ops = scores.graph.get_operations()
    boxes = list(dict.fromkeys(op.name.partition("/")[0] for op in ops if op is not input_x.op))
    require(boxes == ["embedding", "pool", "output"], f"TensorBoard would show {boxes}.")
    require_same("the scores' shape", scores.shape.as_list()[1:], [2])


def _small_net() -> tuple[textcnn_v1.TextCNN, np.ndarray, np.ndarray]:
    """With batch norm; and a batch for it."""
    net = textcnn_v1.TextCNN(6, 2, 9, 4, [3], 4, config=preset_config("blog-bn"))
    random = np.random.default_rng(0)
    return net, random.integers(9, size=(10, 6)), np.eye(2)[[0] * 8 + [1] * 2]
