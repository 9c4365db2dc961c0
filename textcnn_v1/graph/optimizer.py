"""One training step: gradients, clipping and the update."""

import tensorflow.compat.v1 as tf

from textcnn_v1.model import TextCNN

ADADELTA_RHO = 0.95
ADADELTA_EPSILON = 1e-6
ADAGRAD_START = 1e-9

type Gradient = tf.Tensor | tf.IndexedSlices


def tables(net: TextCNN) -> dict[str, tf.Variable]:
    """The embedding, if it trains, and whatever a hook looks up beside it."""
    own = {name: v for name, v in net.variables.items() if v.trainable and net.W.trainable}
    return {name: v for name, v in own.items() if v is net.W or name.startswith("embedding/")}


def minimize(
    net: TextCNN, step: tf.Variable, error: tf.Tensor | None = None
) -> tuple[tf.Operation, dict[str, Gradient]]:
    """The update, which runs after the loss and accuracy; and the gradients, before clipping."""
    config = net.config
    trainable = {name: v for name, v in net.variables.items() if v.trainable}
    variables = list(trainable.values())
    gradients = applied = _gradients(net, net.error if error is None else error, variables)
    if config.clip_norm:
        applied, _ = tf.clip_by_global_norm(gradients, config.clip_norm)

    # Variables change in place, so everything that reads them has to finish first.
    readers = [net.loss, net.accuracy, *applied, *tf.get_collection(tf.GraphKeys.UPDATE_OPS)]
    with tf.control_dependencies(readers):
        op = _apply(net, step, list(zip(applied, variables, strict=True)))
    return op, dict(zip(trainable, gradients, strict=True))


def _apply(net: TextCNN, step: tf.Variable, pairs: list[tuple]) -> tf.Operation:
    config, sparse = net.config, tables(net)
    if config.optimizer == "adadelta":
        return _Adadelta(config.learning_rate, step).apply_gradients(pairs, step)
    updates = []
    if config.optimizer == "adam+adagrad" and sparse:
        # Adagrad touches only the batch's rows, so a large vocabulary costs it nothing.
        adagrad = _Adagrad(config.embedding_rate * config.learning_rate)
        updates.append(adagrad.apply_gradients([(g, v) for g, v in pairs if v.op.name in sparse]))
        pairs = [(g, v) for g, v in pairs if v.op.name not in sparse]
    # Adam moves every row at every step, and its fused kernel needs a dense gradient.
    dense = [(tf.convert_to_tensor(gradient), variable) for gradient, variable in pairs]
    return tf.group(
        tf.train.AdamOptimizer(config.learning_rate).apply_gradients(dense, step), updates
    )


def _gradients(net: TextCNN, error: tf.Tensor, variables: list[tf.Variable]) -> list[Gradient]:
    """The loss's gradients. The embedding's names each row once, or is dense."""
    gradients = [
        _merge_rows(g, net.config.zero_padding) if isinstance(g, tf.IndexedSlices) else g
        for g in tf.gradients(error, variables, unconnected_gradients="zero")
    ]
    if not net.config.l2:
        return gradients
    # Added here because tf.gradients would join a dense and a sparse part the slow way.
    return list(map(_add, gradients, tf.gradients(net.penalty, variables), strict=True))


def _merge_rows(gradient: tf.IndexedSlices, zero_padding: bool) -> tf.IndexedSlices:
    rows, values = gradient.indices, gradient.values
    source = rows.op.inputs[0] if rows.op.type == "Reshape" else rows
    if (source.op.type, source.value_index) != ("Unique", 0):  # Or they are distinct already.
        rows, places = tf.unique(rows)
        values = tf.unsorted_segment_sum(values, places, tf.size(rows))
    if zero_padding:
        values *= tf.cast(tf.sign(rows), tf.float32)[:, None]
    return tf.IndexedSlices(values, rows, gradient.dense_shape)


def _add(gradient: Gradient, dense: tf.Tensor | None) -> Gradient:
    if dense is None:
        return gradient
    if isinstance(gradient, tf.IndexedSlices):
        return tf.tensor_scatter_nd_add(dense, gradient.indices[:, None], gradient.values)
    return gradient + dense


class _Adagrad(tf.train.AdagradOptimizer):
    def _create_slots(self, variables: list[tf.Variable]) -> None:
        """TensorFlow's own method prints a deprecation warning about itself."""
        start = tf.constant_initializer(ADAGRAD_START)
        for v in variables:
            self._get_or_make_slot_with_initializer(
                v, start, v.shape, tf.float32, "accumulator", "Adagrad"
            )

    def _apply_sparse_duplicate_indices(self, grad: Gradient, var: tf.Variable) -> tf.Operation:
        return self._apply_sparse(grad, var)  # There are none left to merge.


class _Adadelta(tf.train.AdadeltaOptimizer):
    """Dense Adadelta's results at the cost of a sparse update.

    A row without a gradient does not move; only its two accumulators decay. TensorFlow's sparse
    update forgets that decay. This one makes it up when the row next has a gradient.
    """

    def __init__(self, learning_rate: float, step: tf.Variable) -> None:
        super().__init__(learning_rate, ADADELTA_RHO, ADADELTA_EPSILON)
        self._step = step

    def _apply_sparse(self, grad: tf.IndexedSlices, var: tf.Variable) -> tf.Operation:
        with tf.control_dependencies(None):
            decayed_to = tf.get_variable(
                f"{var.op.name}/Adadelta_step",
                var.shape[:1],
                tf.int32,
                tf.zeros_initializer(),
                trainable=False,
            )
        rows = grad.indices
        missed = tf.cast(self._step - tf.gather(decayed_to, rows), tf.float32)
        decay = tf.pow(ADADELTA_RHO, missed)[:, None]
        slots = [self.get_slot(var, name) for name in self.get_slot_names()]
        catch_up = [tf.scatter_update(slot, rows, tf.gather(slot, rows) * decay) for slot in slots]
        with tf.control_dependencies(catch_up):
            stamp = tf.scatter_update(decayed_to, rows, self._step + 1)
            return tf.group(super()._apply_sparse(grad, var), stamp)
