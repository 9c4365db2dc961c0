"""A solution to each exercise, in the lessons' order. `textcnn-v1 lesson N --answer` shows one."""

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1


def count_up(session: tf.Session, total: tf.Tensor, steps: int) -> list[int]:
    """What `run` returns is a plain number, and adding to that builds nothing."""
    return [session.run(total) + step for step in range(steps)]


def pad_in_front(input_x: tf.Tensor) -> tf.Tensor:
    """The static batch size is None. The dynamic one is a tensor, which `zeros` accepts."""
    pads = tf.zeros([tf.shape(input_x)[0], 2], tf.int32)  # [B, 2]
    return tf.concat([pads, input_x], axis=1)


def score(features: tf.Tensor) -> tf.Tensor:
    """AUTO_REUSE makes the variable at the first call, and finds it at each later one."""
    with tf.variable_scope("score", reuse=tf.AUTO_REUSE):
        return features @ tf.get_variable("W", [features.shape[1], 1])


def look_up(table: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
    """A one-hot row picks one row of the table. The lookup is this sum without its zeros."""
    return tf.one_hot(ids, table.shape[0]) @ table  # [B, L, V] x [V, E]


def convolve(embedded: tf.Tensor, filters: tf.Tensor) -> tf.Tensor:
    """Row i of a filter meets the word i places into each window.

    So a word's products are the same wherever it stands, and the fast engine makes them only once.
    """
    width = filters.shape[0]
    places = embedded.shape[1] - width + 1
    return tf.add_n([embedded[:, i : i + places] @ filters[i] for i in range(width)])


def max_over_words(responses: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Minus infinity loses to any response. Zero would beat the negative ones."""
    inside = tf.sequence_mask(lengths, responses.shape[1])  # [B, L-k+1]
    return tf.reduce_max(tf.where_v2(inside[:, :, None], responses, -np.inf), axis=1)


def training_step(loss: tf.Tensor) -> tf.Operation:
    """An operation made under `control_dependencies` first runs those that it is given."""
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return tf.train.GradientDescentOptimizer(0.1).minimize(loss)


def bias_gradient(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A text's loss is log(sum(exp(scores))) minus its label's score.

    The first term's gradient is the softmax, and the second's is the one-hot label.
    """
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities = powers / powers.sum(axis=1, keepdims=True)
    return (probabilities - labels).mean(axis=0)


def dev_loss(session: tf.Session, net: textcnn_v1.TextCNN, batches: list) -> float:
    """No dropout, the moving statistics, and each batch counts by its size."""
    losses = []
    for x, y in batches:
        feed = {net.input_x: x, net.input_y: y, net.dropout_keep_prob: 1.0, net.is_training: False}
        losses.append(session.run(net.loss, feed))
    return float(np.average(losses, weights=[len(x) for x, _ in batches]))


def saved_scores(prefix: str, ids: np.ndarray) -> np.ndarray:
    """In a graph of its own, since names that are taken would get a suffix."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph(f"{prefix}.meta").restore(session, prefix)
        return session.run("output/scores:0", {"input_x:0": ids, "dropout_keep_prob:0": 1.0})


def filter_widths(prefix: str) -> list[int]:
    """Filters have four axes, and k is the first. So have Adam's two averages of each."""
    variables = tf.train.list_variables(prefix)
    return sorted(shape[0] for name, shape in variables if len(shape) == 4 and "/Adam" not in name)


def fold_norm(
    filters: np.ndarray, bias: np.ndarray, beta: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> list[np.ndarray]:
    """After training, batch norm is a fixed scale and shift for each filter."""
    scale = 1 / np.sqrt(variance + 1e-3)  # [F]
    return [filters[:, :, 0] * scale, bias + beta - mean * scale]


def bag_of_words(input_x: tf.Tensor) -> tf.Tensor:
    """`variable_scope` names both operations and variables. `name_scope` names only operations."""
    with tf.variable_scope("embedding"):
        embedded = tf.nn.embedding_lookup(tf.get_variable("table", [100, 8]), input_x)
    with tf.name_scope("pool"):
        features = tf.reduce_mean(embedded, axis=1)
    with tf.variable_scope("output"):
        return features @ tf.get_variable("W", [8, 2]) + tf.get_variable("b", [2])


def network(input_x: tf.Tensor, keep_prob: tf.Tensor) -> tf.Tensor:
    """From ids [B, L] to scores [B, K]. Compare it with model.py."""
    with tf.variable_scope("embedding"):
        embedded = tf.nn.embedding_lookup(tf.get_variable("W", [156, 16]), input_x)  # [B, L, E]
        image = tf.expand_dims(embedded, -1)  # [B, L, E, 1]
    pooled = []
    for width in (3, 4, 5):
        with tf.variable_scope(f"conv-maxpool-{width}"):
            filters, bias = tf.get_variable("W", [width, 16, 1, 8]), tf.get_variable("b", [8])
            conv = tf.nn.conv2d(image, filters, [1, 1, 1, 1], "VALID")  # [B, L-k+1, 1, F]
            pooled.append(tf.reduce_max(tf.nn.relu(conv + bias), axis=[1, 2]))  # [B, F]
    dropped = tf.nn.dropout(tf.concat(pooled, axis=1), rate=1 - keep_prob)  # [B, H]
    return dropped @ tf.get_variable("W", [24, 2]) + tf.get_variable("output/b", [2])


def train(start: str, batches: list, keep_prob: float, end: str) -> list[float]:
    """Compare it with loop.py."""
    with tf.Graph().as_default(), tf.Session() as session:
        input_x = tf.placeholder(tf.int32, [None, 16])
        input_y = tf.placeholder(tf.float32, [None, 2])
        keep = tf.placeholder(tf.float32, [])
        scores = network(input_x, keep)

        penalised = [v for v in tf.trainable_variables() if v.op.name in ("W", "output/b")]
        errors = tf.nn.softmax_cross_entropy_with_logits_v2(input_y, scores)  # [B]
        loss = tf.reduce_mean(errors) + 0.1 * tf.add_n([tf.nn.l2_loss(v) for v in penalised])
        global_step = tf.get_variable("global_step", initializer=0, trainable=False)
        train_op = tf.train.AdamOptimizer(1e-3).minimize(loss, global_step)

        saver = tf.train.Saver()  # After minimize, so that it covers Adam's variables too.
        saver.restore(session, start)
        losses = []
        for x, y in batches:
            _, value = session.run([train_op, loss], {input_x: x, input_y: y, keep: keep_prob})
            losses.append(value)
        saver.save(session, end)
    return losses


def pooling(embedded: tf.Tensor, is_training: tf.Tensor, average: bool = False) -> tf.Tensor:
    """An average divides a phrase's response among all the places, most of which are padding."""
    pool, pooled = tf.reduce_mean if average else tf.reduce_max, []
    for width in (3, 4, 5):
        filters = tf.get_variable(f"W{width}", [width, embedded.shape[2], 8])  # [k, E, F]
        conv = tf.nn.conv1d(embedded, filters, 1, "VALID") + tf.get_variable(f"b{width}", [8])
        pooled.append(pool(tf.nn.relu(conv), axis=1))  # [B, F]
    return tf.concat(pooled, axis=1)


def train_both(texts: list[str], labels: list[str], a: str, b: str) -> None:
    """The same data, settings and seed, so that only the pooling differs."""

    def averaging(embedded: tf.Tensor, is_training: tf.Tensor) -> tf.Tensor:
        return pooling(embedded, is_training, average=True)

    settings: dict = {"preset": "blog-bn", "embedding_size": 16, "learning_rate": 0.01}
    textcnn_v1.train(texts, labels, a, network=pooling, steps=100, **settings).close()
    textcnn_v1.train(texts, labels, b, network=averaging, steps=100, **settings).close()
