"""The embed-to-pool block again: the same values and gradients from far less arithmetic.

* A word meets a filter row in the same way wherever it stands. So only the batch's U distinct
  words are multiplied by the filters, and a window's response is a sum of k such products.
* Windows of nothing but trailing padding are all alike, so one stands for them all.
* Batch norm, bias and ReLU keep the order of their inputs, so they can follow the maximum.
* Without batch norm, only the window that wins a maximum has a gradient.

Letters as in `model.py`, with T tokens kept, U distinct words and N windows kept.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from textcnn_v1 import model
from textcnn_v1.config import Sized


class Packed(NamedTuple):
    """A batch without the padding that no kept window reads."""

    words: tf.Tensor  # [U, E], the embedding of each distinct id
    tokens: tf.Tensor  # [T], rows of `words`, text after text
    starts: tf.Tensor  # [B], where each text begins in `tokens`
    lengths: tf.Tensor  # [B], up to the last id that is not 0


class Windows(NamedTuple):
    words: tf.Tensor  # [N, k], rows of `Packed.words`
    text: tf.Tensor  # [N], the text that each lies in, ascending
    share: tf.Tensor  # [N], the fraction of the literal form's windows that each stands for


class FastForm:
    """Its `parts` take the place of model.py's functions of the same names."""

    def __init__(self, lookup: Callable = model.embed) -> None:
        self.lookup = lookup

    def parts(self) -> dict[str, Any]:
        return {"embed": self.embed, "conv_block": self.conv_block}

    def embed(self, ids: tf.Tensor, config: Sized) -> tf.Tensor:
        """The distinct words' rows, as one text [1, U, E]."""
        length = config.sequence_length
        lengths = tf.reduce_max(tf.cast(ids > 0, tf.int32) * tf.range(1, length + 1), 1)
        kept = tf.minimum(lengths + max(config.filter_sizes), length)
        places = _ranges(tf.range(tf.shape(ids)[0]) * length, kept)
        distinct, tokens = tf.unique(tf.gather(tf.reshape(ids, [-1]), places))
        words = self.lookup(distinct, config)
        self.packed = Packed(words, tokens, tf.cumsum(kept, exclusive=True), lengths)
        return words[None]

    def conv_block(self, _: object, width: int, config: Sized, is_training: tf.Tensor) -> tf.Tensor:
        size, count, length = config.embedding_size, config.num_filters, config.sequence_length
        filters = tf.reshape(tf.get_variable("W", [width, size, 1, count]), [width, size, count])
        bias = tf.get_variable("b", [count])
        windows = _windows(self.packed, width, length)
        if config.batch_norm:
            peaks, mean, variance = _peaks_and_moments(self.packed.words, filters, windows)
            peaks = model.batch_norm(peaks, mean, variance, length - width + 1, config, is_training)
        else:
            peaks = _peaks(self.packed.words, filters, windows)
        return tf.reshape(tf.nn.relu(tf.nn.bias_add(peaks, bias)), [-1, 1, 1, count], "pool")


def _windows(packed: Packed, width: int, length: int) -> Windows:
    """Each text's windows up to and including the first that holds only trailing padding."""
    positions = length - width + 1
    counts = tf.minimum(packed.lengths + 1, positions)  # [B]
    first = _ranges(packed.starts, counts)  # [N]
    ends = tf.cumsum(counts)
    text = tf.searchsorted(ends, tf.range(tf.size(first)), side="right")
    left_out = tf.scatter_nd((ends - 1)[:, None], positions - counts, tf.shape(first))
    share = tf.cast(1 + left_out, tf.float32) / tf.cast(tf.size(counts) * positions, tf.float32)
    return Windows(tf.gather(packed.tokens, first[:, None] + tf.range(width)), text, share)


def _multiply(words: tf.Tensor, filters: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Every word times every filter row [Uk, F], and the filters as one matrix [E, kF]."""
    width, size, count = filters.shape
    kernel = tf.reshape(tf.transpose(filters, [1, 0, 2]), [size, width * count])
    return tf.reshape(tf.matmul(words, kernel), [-1, count]), kernel


def _add_up(products: tf.Tensor, windows: Windows) -> tuple[tf.Tensor, tf.Tensor]:
    """Each window's responses [N, F], and the sparse matrix [N, Uk] that picks its k products."""
    width = windows.words.shape[1]
    rows = tf.reshape(windows.words * width + tf.range(width), [-1])  # [Nk]
    shape = [tf.size(windows.text), tf.shape(products)[0]]
    adder = _sparse(tf.range(tf.size(rows)) // width, rows, tf.ones_like(rows, tf.float32), shape)
    return _times(adder, products, products.shape[1]), adder


def _winners(conv: tf.Tensor, peaks: tf.Tensor, windows: Windows) -> tf.Tensor:
    """The window [B, F] behind each maximum: the first, as in `max_pool`, if several tie."""
    total = tf.size(windows.text)
    behind = tf.cast(conv < tf.gather(peaks, windows.text), tf.int32)
    return tf.segment_min(behind * total + tf.range(total)[:, None], windows.text)


def _peaks(words: tf.Tensor, filters: tf.Tensor, windows: Windows) -> tf.Tensor:
    """The strongest response [B, F] of each filter in each text."""
    width, size, count = filters.shape
    conv, _ = _add_up(_multiply(words, filters)[0], windows)
    peaks = tf.segment_max(conv, windows.text)

    def gradient(d_peaks: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # ReLU and dropout leave most of d_peaks zero. Each other entry reaches k products.
        d_peaks = tf.reshape(tf.transpose(d_peaks), [-1])  # [FB]
        live = tf.cast(tf.reshape(tf.where(tf.not_equal(d_peaks, 0)), [-1]), tf.int32)
        won = tf.gather(tf.reshape(tf.transpose(_winners(conv, peaks, windows)), [-1]), live)
        d_products = _sparse(  # [kF, U]
            tf.range(width)[:, None] * count + live // tf.shape(peaks)[0],
            tf.transpose(tf.gather(windows.words, won)),
            tf.tile(tf.gather(d_peaks, live), [width]),
            [width * count, tf.shape(words)[0]],
        )
        kernel = tf.reshape(tf.transpose(filters, [0, 2, 1]), [-1, size])  # [kF, E]
        d_kernel = tf.reshape(_times(d_products, words, size), [width, count, size])
        return _times(_flip(d_products), kernel, size), tf.transpose(d_kernel, [0, 2, 1])

    return _with_gradient([peaks], [words, filters], gradient)[0]


def _peaks_and_moments(words: tf.Tensor, filters: tf.Tensor, windows: Windows) -> list[tf.Tensor]:
    """`_peaks`, and the mean and variance [F] of all responses, which give each a gradient."""
    width, size, count = filters.shape
    products, kernel = _multiply(words, filters)
    conv, adder = _add_up(products, windows)
    peaks = tf.segment_max(conv, windows.text)
    mean = tf.matmul(windows.share[None], conv)[0]
    variance = tf.matmul(windows.share[None], tf.squared_difference(conv, mean))[0]

    def gradient(d_peaks: tf.Tensor, d_mean: tf.Tensor, d_var: tf.Tensor) -> tuple:
        d_conv = ((conv - mean) * (2 * d_var) + d_mean) * windows.share[:, None]  # [N, F]
        # Repeats of an n-gram tie. They share the gradient, which sums to the same.
        won = tf.cast(conv >= tf.gather(peaks, windows.text), tf.float32)
        d_conv += won * tf.gather(d_peaks / tf.segment_sum(won, windows.text), windows.text)
        d_products = tf.reshape(_times(_flip(adder), d_conv, count), [-1, width * count])  # [U, kF]
        d_kernel = tf.matmul(words, d_products, transpose_a=True)
        d_filters = tf.transpose(tf.reshape(d_kernel, [size, width, count]), [1, 0, 2])
        return tf.matmul(d_products, kernel, transpose_b=True), d_filters

    return _with_gradient([peaks, mean, variance], [words, filters], gradient)


def segment_sqrt_n(
    vectors: tf.Tensor, rows: tf.Tensor, segments: tf.Tensor, count: tf.Tensor | int
) -> tf.Tensor:
    """As `tf.sparse.segment_sqrt_n`, whose gradient takes several times as long."""
    sizes = tf.unsorted_segment_sum(tf.ones_like(rows, tf.float32), segments, count)
    weights, size = tf.gather(tf.rsqrt(sizes), segments), vectors.shape[1]
    matrix = _sparse(segments, rows, weights, [count, tf.shape(vectors)[0]])
    sums = _times(matrix, vectors, size)
    return _with_gradient([sums], [vectors], lambda d: [_times(_flip(matrix), d, size)])[0]


def _with_gradient(outputs: list, inputs: list, gradient: Callable) -> list[tf.Tensor]:
    """As `tf.custom_gradient`, whose global registry would keep each graph alive for good."""
    graph = tf.get_default_graph()
    with graph.gradient_override_map({"IdentityN": "TextCNNFast"}):
        copies = tf.identity_n([*outputs, *inputs])
    graph.add_to_collection(copies[0].op.name, (len(outputs), gradient))
    return copies[: len(outputs)]


@tf.RegisterGradient("TextCNNFast")
def _gradient(op: tf.Operation, *upstream: tf.Tensor) -> list[tf.Tensor | None]:
    ((outputs, gradient),) = op.graph.get_collection(op.name)
    return [*[None] * outputs, *gradient(*upstream[:outputs])]


def _ranges(starts: tf.Tensor, sizes: tf.Tensor) -> tf.Tensor:
    """`range(start, start + size)` for each pair, end to end."""
    return tf.raw_ops.RaggedRange(starts=starts, limits=starts + sizes, deltas=1).rt_dense_values


# Compressed-row matrices have TensorFlow's only vectorised, threaded sparse product.


def _sparse(rows: tf.Tensor, columns: tf.Tensor, values: tf.Tensor, shape: list) -> tf.Tensor:
    """Rows must ascend. Entries at the same place add up."""
    places = tf.stack([tf.reshape(rows, [-1]), tf.reshape(columns, [-1])], 1)
    return tf.raw_ops.SparseTensorToCSRSparseMatrix(
        indices=tf.cast(places, tf.int64), values=values, dense_shape=tf.cast(shape, tf.int64)
    )


def _flip(matrix: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.SparseMatrixTranspose(input=matrix, type=tf.float32)


def _times(matrix: tf.Tensor, dense: tf.Tensor, columns: int) -> tf.Tensor:
    return tf.reshape(tf.raw_ops.SparseMatrixMatMul(a=matrix, b=dense), [-1, columns])
