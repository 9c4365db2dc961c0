# %% [markdown]
# # 5. conv2d is a sliding window
#
# A filter is k words high and as wide as the embedding, so it can slide only down the text. At
# each place it multiplies k rows by its weights and adds everything up. VALID padding keeps to
# the L-k+1 places where it fits. A layer has F filters; we start with one, and whole numbers.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1 import model
from textcnn_v1.lessons import show

words = "not a very good film".split()
rows = np.array([[2, 0, -1], [0, 1, 0], [1, 1, 0], [0, 2, 3], [-1, 0, 1]])  # [L, E]
weights = np.array([[1, 0, -1], [0, 1, 2]])  # [k, E]
L, E, k = 5, 3, 2

graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(L, 2, vocab_size=5, embedding_size=E, filter_sizes=[k], num_filters=1)
    image, filters = net.embedded_chars_expanded, net.variables["conv-maxpool-2/W"]
    session = tf.Session()
    session.run([net.W.assign(rows), filters.assign(weights[:, :, None, None])])
conv = session.run(net.layers["conv-2"], {net.input_x: [[0, 1, 2, 3, 4]]})
print(image.shape, "*", filters.shape, "->", net.layers["conv-2"].shape)

# %%
show.tables(
    "The filter at two of its four places. The products of each window add up to one response.",
    *(
        [
            show.Table("text [L, E]", rows, words, marks=[(place, 0, k, E)]),
            show.Table("filter [k, E]", weights, sign="×"),
            show.Table("products", rows[place : place + k] * weights, sign="="),
            show.Table(
                "responses [L-k+1]",
                conv[0, :, 0].round().astype(int),
                [" ".join(words[at : at + k]) for at in range(L - k + 1)],
                marks=[(place, 0, 1, 1)],
                sign="Σ",
            ),
        ]
        for place in (0, 2)
    ),
)

# %% [markdown]
# Here is the same thing as a loop in NumPy.

# %%
by_hand = [(rows[place : place + k] * weights).sum() for place in range(L - k + 1)]
np.testing.assert_allclose(conv[0, :, 0, 0], by_hand)
print(*by_hand)

# %% [markdown]
# And here is the code that made `conv`. The four ones are the strides, one for each axis.

# %%
show.source(model.conv_block, last="tf.nn.conv2d")

# %% [markdown]
# ## The mistake: SAME padding
#
# SAME pads both axes, so the filter also slides sideways, across the embedding, where position
# means nothing. There is no error, only E columns where there should be one.

# %%
with graph.as_default():
    print(tf.nn.conv2d(image, filters, strides=[1, 1, 1, 1], padding="SAME").shape)
session.close()

# %% [markdown]
# ## Exercise
#
# Write the convolution without TensorFlow's, as a sum of k matrix products. Ask yourself which
# words the filter's first row ever meets, and which its second.


# %%
def convolve(embedded: tf.Tensor, filters: tf.Tensor) -> tf.Tensor:
    """From [B, L, E] and [k, E, F] to [B, L-k+1, F]."""
    return tf.nn.conv1d(embedded, filters, stride=1, padding="VALID")
