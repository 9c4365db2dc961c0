"""The literal graph on TensorFlow 1.15, bare: no summaries, and contrib's fused batch norm."""

from typing import Any, Callable

import numpy as np
import tensorflow as tf

PREDICTION_BATCH = 256


def _network(config: dict, training: bool) -> Any:
    length, size, count = config["sequence_length"], config["embedding_size"], config["num_filters"]
    ids = tf.placeholder(tf.int32, [None, length])
    table = tf.get_variable("table", [config["vocab_size"], size])
    image = tf.expand_dims(tf.nn.embedding_lookup(table, ids), -1)
    pooled = []
    for k in config["filter_sizes"]:
        x = tf.nn.conv2d(image, tf.get_variable(f"f{k}", [k, size, 1, count]), [1] * 4, "VALID")
        if config["batch_norm"]:
            x = tf.contrib.layers.batch_norm(x, is_training=training)
        x = tf.nn.relu(tf.nn.bias_add(x, tf.get_variable(f"b{k}", [count])))
        pooled.append(tf.nn.max_pool(x, [1, length - k + 1, 1, 1], [1] * 4, "VALID"))
    x = tf.reshape(tf.concat(pooled, 3), [-1, count * len(pooled)])
    x = tf.nn.dropout(x, rate=1 - config["keep_prob"]) if training else x
    if config["hidden_layer"]:
        x = tf.layers.dense(x, x.shape[1], tf.tanh)
    return ids, tf.layers.dense(x, config["num_classes"])


def _session() -> tf.Session:
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def trainer(work: dict, _: str) -> Callable[[list], object]:
    config = work["config"]
    ids, logits = _network(config, training=True)
    targets = tf.placeholder(tf.float32, logits.shape)
    loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(targets, logits))
    variables = tf.trainable_variables()
    if config["l2"]:
        loss += config["l2"] * tf.add_n([tf.nn.l2_loss(v) for v in variables])
    gradients = tf.gradients(loss, variables)
    if config["clip_norm"]:
        gradients = tf.clip_by_global_norm(gradients, config["clip_norm"])[0]
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        step = tf.train.AdamOptimizer(config["learning_rate"]).apply_gradients(
            zip(gradients, variables)
        )
    session = _session()
    return lambda batches: [session.run([step, loss], {ids: x, targets: y}) for x, y in batches]


def predictor(work: dict, _: str) -> Callable[[np.ndarray], np.ndarray]:
    ids, logits = _network(work["config"], training=False)
    session = _session()

    def predict(x: np.ndarray) -> np.ndarray:
        batches = (x[i : i + PREDICTION_BATCH] for i in range(0, len(x), PREDICTION_BATCH))
        return np.concatenate([session.run(logits, {ids: batch}) for batch in batches])

    return predict
