"""The TextCNN, op for op as the blog posts build it. Change it, and `train` uses your change.

B batch, L sequence length, V vocabulary, E embedding size, k filter width,
F filters per width, H = F x widths features, K classes.
"""

from collections.abc import Callable, Sequence

import tensorflow.compat.v1 as tf
from tensorflow import Tensor

from textcnn_v1.config import PRESETS, Config, Sized
from textcnn_v1.graph.scope import preset_scope, with_sizes
from textcnn_v1.names import NAMES

type Size = int | None


def embed(input_x: Tensor, config: Sized) -> Tensor:
    """Look up each id's row of the embedding."""
    shape = [config.vocab_size, config.embedding_size]  # [V, E]
    W = tf.get_variable("W", shape, trainable=config.vector_mode != "frozen")
    embedded = tf.nn.embedding_lookup(W, input_x)  # [B, L, E]
    if config.vector_mode == "multichannel":  # Kim's second table, which never trains.
        static = tf.get_variable("static", shape, trainable=False)
        embedded += tf.nn.embedding_lookup(static, input_x)
    return embedded


def conv_block(embedded: Tensor, width: int, config: Sized, is_training: Tensor) -> Tensor:
    """Slide F filters over the text and keep each one's strongest response."""
    W = tf.get_variable("W", [width, config.embedding_size, 1, config.num_filters])  # [k, E, 1, F]
    b = tf.get_variable("b", [config.num_filters])
    places = config.sequence_length - width + 1
    conv = tf.nn.conv2d(embedded, W, [1, 1, 1, 1], "VALID", name="conv")  # [B, L-k+1, 1, F]
    if config.batch_norm:
        mean, variance = tf.nn.moments(conv, [0, 1, 2])  # [F]
        conv = batch_norm(conv, mean, variance, places, config, is_training)
    h = tf.nn.relu(tf.nn.bias_add(conv, b), name="relu")
    return tf.nn.max_pool(h, [1, places, 1, 1], [1, 1, 1, 1], "VALID", name="pool")  # [B, 1, 1, F]


def batch_norm(
    x: Tensor, mean: Tensor, variance: Tensor, places: int, config: Sized, is_training: Tensor
) -> Tensor:
    """Normalise by the batch's moments in training, and by their moving averages after it."""
    with tf.variable_scope("cnn_bn_"):
        beta = tf.get_variable("beta", [config.num_filters])
        moving_mean = tf.get_variable("moving_mean", beta.shape, trainable=False)
        moving_variance = tf.get_variable("moving_variance", beta.shape, trainable=False)

    # These updates run only if the training step asks for the UPDATE_OPS collection.
    count = tf.cast(tf.shape(x)[0] * places, tf.float32)
    unbiased = variance * count / tf.maximum(count - 1, 1)
    rate = (1 - config.norm_decay) * tf.cast(is_training, tf.float32)
    for average, value in ((moving_mean, mean), (moving_variance, unbiased)):
        update = tf.assign_sub(average, rate * (average - value))
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, update)

    mean = tf.where(is_training, mean, moving_mean)
    variance = tf.where(is_training, variance, moving_variance)
    return tf.nn.batch_normalization(x, mean, variance, beta, None, config.norm_epsilon)


def dense(x: Tensor, size: int, name: str | None = None) -> Tensor:
    W = tf.get_variable("W", [x.shape[1], size])
    b = tf.get_variable("b", [size])
    return tf.nn.xw_plus_b(x, W, b, name)


def measure(scores: Tensor, input_y: Tensor, multi_label: bool) -> tuple[Tensor, Tensor]:
    """The batch's mean cross-entropy, and the share of its texts that are right."""
    if multi_label:
        each = tf.nn.sigmoid_cross_entropy_with_logits(labels=input_y, logits=scores)  # [B, K]
        losses = tf.reduce_sum(each, 1)  # [B]
        correct = tf.reduce_all(tf.equal(scores > 0, input_y > 0), 1)  # [B]
    else:
        losses = tf.nn.softmax_cross_entropy_with_logits_v2(input_y, scores)
        correct = tf.equal(tf.argmax(scores, 1), tf.argmax(input_y, 1))
    return tf.reduce_mean(losses), tf.reduce_mean(tf.cast(correct, tf.float32), name="accuracy")


class TextCNN:
    """Builds the network in the default graph. It has no optimiser and runs nothing.

    The positional arguments are Britz's, and override `config`. Given a `global_step`, initial
    values and dropout masks follow from `config.seed` and that step. `network(embedded,
    is_training)` stands in for the convolutions; `embed` and `conv_block` for the functions above.
    """

    def __init__(
        self, sequence_length: Size = None, num_classes: Size = None, vocab_size: Size = None,
        embedding_size: Size = None, filter_sizes: Sequence[int] | None = None,
        num_filters: Size = None, l2_reg_lambda: float | None = None, *,
        config: Config = PRESETS["britz"], global_step: tf.Variable | None = None,
        network: Callable | None = None, embed: Callable = embed, conv_block: Callable = conv_block,
    ) -> None:  # fmt: skip
        sizes = sequence_length, num_classes, vocab_size, embedding_size, filter_sizes, num_filters
        self.config = config = with_sizes(config, *sizes, l2_reg_lambda)
        self.names = names = NAMES[config.names]
        self.input_x = tf.placeholder(tf.int32, [None, config.sequence_length], "input_x")  # [B, L]
        self.input_y = tf.placeholder(tf.float32, [None, config.num_classes], "input_y")  # [B, K]
        self.dropout_keep_prob = tf.placeholder(tf.float32, [], "dropout_keep_prob")
        self.is_training = tf.placeholder_with_default(False, [], "is_training")

        # This scope gives variables the preset's initializers and checkpoint names, and lists them.
        with preset_scope(config, global_step) as (self.variables, self.layers):
            with tf.variable_scope("embedding"):
                self.embedded_chars = embed(self.input_x, config)  # [B, L, E]
                self.embedded_chars_expanded = image = tf.expand_dims(self.embedded_chars, -1)

            if network:
                with tf.variable_scope("network"):
                    features = network(self.embedded_chars, self.is_training)  # [B, H]
            else:
                pooled = []
                for width in config.filter_sizes:
                    with tf.variable_scope(names.block.format(k=width)):  # As in conv-maxpool-3.
                        pooled.append(conv_block(image, width, config, self.is_training))
                self.h_pool = tf.concat(pooled, 3)  # [B, 1, 1, H]
                features = tf.reshape(self.h_pool, [-1, self.h_pool.shape[3]])  # [B, H]
            self.h_pool_flat = tf.identity(features, "features")

            with tf.name_scope("dropout"):
                h = tf.nn.dropout(self.h_pool_flat, rate=1 - self.dropout_keep_prob)
                self.h_drop = h = h if config.rescale_dropout else h * config.keep_prob  # [B, H]
            if config.hidden_layer:
                with tf.variable_scope("dense"):
                    h = tf.tanh(dense(h, h.shape[1]), "hidden")  # [B, H]
            with tf.variable_scope("output"):
                self.scores = dense(h, config.num_classes, "scores")  # [B, K]
                squash = tf.sigmoid if config.multi_label else tf.nn.softmax
                self.probabilities = squash(self.scores, name="probabilities")  # [B, K]
                self.predictions = tf.argmax(self.scores, 1, name="predictions")  # [B]
        self.W = self.variables[names.embedding]

        with tf.name_scope("loss"):
            self.error, self.accuracy = measure(self.scores, self.input_y, config.multi_label)
            weights = [self.variables[names.output], self.variables[names.output_bias]]
            if config.l2_on == "all":
                others = (v for name, v in self.variables.items() if name != names.hidden_bias)
                weights = [v for v in others if v.trainable]
            self.penalty = config.l2 * tf.add_n([tf.nn.l2_loss(v) for v in weights])
            self.loss = tf.add(self.error, self.penalty, name="loss")
