"""The TextCNN, op for op as the blog posts build it.

B batch, L sequence length, V vocabulary, E embedding size, k filter width,
F filters per width, H = F x widths features, K classes.
"""

from collections.abc import Sequence

import tensorflow.compat.v1 as tf

from textcnn_v1.config import GLOROT, PRESETS, ZEROS, Config, Start
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.names import NAMES
from textcnn_v1.graph.onednn import plain_conv_gradients
from textcnn_v1.graph.randomness import initializer, repeatable_dropout


class TextCNN:
    """Builds the network in the default graph. It has no optimiser and runs nothing.

    The positional arguments are Britz's, and override `config`. Given a `global_step`, initial
    values and dropout masks depend on `config.seed` and that step alone.
    """

    def __init__(
        self,
        sequence_length: int | None = None,
        num_classes: int | None = None,
        vocab_size: int | None = None,
        embedding_size: int | None = None,
        filter_sizes: Sequence[int] | None = None,
        num_filters: int | None = None,
        l2_reg_lambda: float | None = None,
        *,
        config: Config = PRESETS["britz"],
        global_step: tf.Variable | None = None,
    ) -> None:
        self.config = config = config.changed(
            sequence_length=sequence_length,
            num_classes=num_classes,
            vocab_size=vocab_size,
            embedding_size=embedding_size,
            filter_sizes=None if filter_sizes is None else tuple(filter_sizes),
            num_filters=num_filters,
            l2=l2_reg_lambda,
        )
        if None in (config.sequence_length, config.num_classes, config.vocab_size):
            raise TextCNNError("TextCNN needs sequence_length, num_classes and vocab_size.")
        if tf.executing_eagerly():
            raise TextCNNError("Build TextCNN inside `with tf.Graph().as_default():`.")
        self.names = NAMES[config.names]
        self.global_step = global_step
        self.variables: dict[str, tf.Variable] = {}  # By their names in a checkpoint.
        self.layers: dict[str, tf.Tensor] = {}  # Each layer's output, in order.
        self.batch_moments: dict[str, tf.Tensor] = {}  # By the moving statistic they feed.

        self.input_x = tf.placeholder(tf.int32, [None, config.sequence_length], "input_x")  # [B, L]
        self.input_y = tf.placeholder(tf.float32, [None, config.num_classes], "input_y")  # [B, K]
        self.dropout_keep_prob = tf.placeholder(tf.float32, [], "dropout_keep_prob")
        self.is_training = tf.placeholder_with_default(False, [], "is_training")

        with tf.name_scope("embedding"):
            self.embed()
        pooled = []
        for width in config.filter_sizes:
            with tf.name_scope(self.names.block.format(k=width)):
                shape = [width, config.embedding_size, 1, config.num_filters]
                filters = self.variable(
                    self.names.filters.format(k=width), shape, config.filter_start
                )
                bias = self.variable(self.names.bias.format(k=width), shape[-1:], config.bias_start)
                pooled.append(self.keep(f"pool-{width}", self.conv_block(filters, bias)))
        self.h_pool = tf.concat(pooled, 3)  # [B, 1, 1, H]
        self.h_pool_flat = tf.reshape(self.h_pool, [-1, len(pooled) * config.num_filters])  # [B, H]
        with tf.name_scope("dropout"):
            self.h_drop = self.dropout(self.keep("features", self.h_pool_flat))  # [B, H]
        with tf.name_scope("output"):
            self.classify(self.h_drop)
        with tf.name_scope("loss"):
            self.measure()

    def embed(self) -> None:
        config = self.config
        shape = [config.vocab_size, config.embedding_size]  # [V, E]
        trainable = config.vector_mode != "frozen"
        self.W = self.variable(self.names.embedding, shape, config.embedding_start, trainable)
        self.tables = [self.W]
        if config.vector_mode == "multichannel":
            self.tables.append(self.variable(self.names.static_embedding, shape, ZEROS, False))
        self.embedded_chars = self.keep("embedding", self.lookup(self.input_x))  # [B, L, E]
        self.embedded_chars_expanded = tf.expand_dims(self.embedded_chars, -1)  # [B, L, E, 1]

    def lookup(self, ids: tf.Tensor) -> tf.Tensor:
        first, *others = [tf.nn.embedding_lookup(table, ids) for table in self.tables]
        return sum(others, first)

    def conv_block(self, filters: tf.Variable, bias: tf.Variable) -> tf.Tensor:
        """Slide F filters over the text and keep each one's strongest response."""
        width = filters.shape[0]  # [k, E, 1, F]
        with plain_conv_gradients():
            x = tf.nn.conv2d(self.embedded_chars_expanded, filters, [1] * 4, "VALID", name="conv")
        self.keep(f"conv-{width}", x)  # [B, L-k+1, 1, F]
        if self.config.batch_norm:
            x = self.keep(f"norm-{width}", self.batch_norm(x, width, *tf.nn.moments(x, [0, 1, 2])))
        x = self.keep(f"relu-{width}", tf.nn.relu(tf.nn.bias_add(x, bias), name="relu"))
        ksize = [1, self.input_x.shape[1] - width + 1, 1, 1]
        return tf.nn.max_pool(x, ksize, [1] * 4, "VALID", name="pool")  # [B, 1, 1, F]

    def batch_norm(self, x: tf.Tensor, width: int, mean: tf.Tensor, var: tf.Tensor) -> tf.Tensor:
        """Normalise by the batch's moments in training, and by their moving averages after it."""
        config, size = self.config, [self.config.num_filters]
        beta_name, mean_name, var_name = self.names.norm(width)
        beta = self.variable(beta_name, size, ZEROS)
        moving_mean = self.variable(mean_name, size, ZEROS, trainable=False)
        moving_var = self.variable(var_name, size, ("constant", 1.0), trainable=False)

        # These updates run only if the training step asks for the UPDATE_OPS collection.
        count = tf.cast(tf.shape(self.input_x)[0] * (self.input_x.shape[1] - width + 1), tf.float32)
        unbiased = var * count / tf.maximum(count - 1, 1)
        rate = (1 - config.norm_decay) * tf.cast(self.is_training, tf.float32)
        for moving, value in ((moving_mean, mean), (moving_var, unbiased)):
            update = tf.assign_sub(moving, rate * (moving - value))
            tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, update)
        self.batch_moments.update({mean_name: mean, var_name: var})

        mean = tf.where(self.is_training, mean, moving_mean)
        var = tf.where(self.is_training, var, moving_var)
        return tf.nn.batch_normalization(x, mean, var, beta, None, config.norm_epsilon)

    def dropout(self, x: tf.Tensor) -> tf.Tensor:
        if self.global_step is None:
            x = tf.nn.dropout(x, rate=1 - self.dropout_keep_prob)
        else:
            x = repeatable_dropout(x, self.dropout_keep_prob, self.config.seed, self.global_step)
        return x if self.config.rescale_dropout else x * self.config.keep_prob

    def classify(self, x: tf.Tensor) -> None:
        config, names, size = self.config, self.names, x.shape[1]
        if config.hidden_layer:
            kernel = self.variable(names.hidden, [size, size], GLOROT)
            bias = self.variable(names.hidden_bias, [size], ZEROS)
            x = self.keep("hidden", tf.tanh(tf.nn.xw_plus_b(x, kernel, bias)))  # [B, H]
        matrix = self.variable(names.output, [size, config.num_classes], config.output_start)
        bias = self.variable(names.output_bias, [config.num_classes], config.output_bias_start)
        self.scores = self.keep("logits", tf.nn.xw_plus_b(x, matrix, bias, "scores"))  # [B, K]
        squash = tf.sigmoid if config.multi_label else tf.nn.softmax
        self.probabilities = squash(self.scores, name="probabilities")  # [B, K]
        self.predictions = tf.argmax(self.scores, 1, name="predictions")  # [B]

    def measure(self) -> None:
        config, names, y = self.config, self.names, self.input_y
        if config.multi_label:
            each = tf.nn.sigmoid_cross_entropy_with_logits(labels=y, logits=self.scores)
            errors = tf.reduce_sum(each, 1)  # [B]
            right = tf.reduce_all(tf.equal(self.scores > 0, y > 0), 1)  # [B]
        else:
            errors = tf.nn.softmax_cross_entropy_with_logits_v2(y, self.scores)
            right = tf.equal(self.predictions, tf.argmax(y, 1))
        self.accuracy = tf.reduce_mean(tf.cast(right, tf.float32), name="accuracy")
        self.error = tf.reduce_mean(errors)

        penalised = [self.variables[names.output], self.variables[names.output_bias]]
        if config.l2_on == "all":
            penalised = [
                v for n, v in self.variables.items() if v.trainable and n != names.hidden_bias
            ]
        self.penalty = config.l2 * tf.add_n([tf.nn.l2_loss(v) for v in penalised])
        self.loss = tf.add(self.error, self.penalty, name="loss")

    def variable(self, name: str, shape: list, start: Start, trainable: bool = True) -> tf.Variable:
        seed = None if self.global_step is None else self.config.seed
        self.variables[name] = tf.get_variable(
            name, shape, initializer=initializer(start, name, seed), trainable=trainable
        )
        return self.variables[name]

    def keep(self, layer: str, output: tf.Tensor) -> tf.Tensor:
        self.layers[layer] = output
        return output
