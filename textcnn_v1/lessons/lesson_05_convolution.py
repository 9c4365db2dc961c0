# %% [markdown]
# # 5. conv2d is a sliding window
#
# A filter is k words high and as wide as the embedding, so it can slide only down the text. At
# each place it multiplies k rows by its weights and adds everything up. VALID padding keeps to
# the L-k+1 places where it fits.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1

L, E, k, F = 7, 4, 3, 2
graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(L, 2, vocab_size=9, embedding_size=E, filter_sizes=[k], num_filters=F)
    image = net.embedded_chars_expanded  # [B, L, E, 1]
    filters = net.variables["conv-maxpool-3/W"]  # [k, E, 1, F]
    conv = tf.nn.conv2d(image, filters, strides=[1, 1, 1, 1], padding="VALID")  # [B, L-k+1, 1, F]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
print(image.shape, "*", filters.shape, "->", conv.shape)

# %% [markdown]
# Here is the same thing as two loops in NumPy.

# %%
feed = {net.input_x: [[3, 1, 4, 1, 5, 2, 6]]}
(rows,), weights, result = session.run([net.embedded_chars, filters, conv], feed)
by_hand = [
    [(rows[place : place + k] * weights[:, :, 0, f]).sum() for f in range(F)]
    for place in range(L - k + 1)
]
np.testing.assert_allclose(result[0, :, 0], by_hand, atol=1e-6)
np.testing.assert_allclose(result, session.run(net.layers["conv-3"], feed), atol=1e-6)
print("conv2d, the loops and the package agree at", len(by_hand), "places")

# %% [markdown]
# ## The mistake: SAME padding
#
# SAME pads both axes, so the filter also slides sideways, across the embedding, where position
# means nothing. There is no error, only E columns where there should be one.

# %%
with graph.as_default():
    print(tf.nn.conv2d(image, filters, strides=[1, 1, 1, 1], padding="SAME").shape)

# %% [markdown]
# ## Exercise
#
# Write the convolution with `tf.nn.conv1d`, which takes [B, L, E] and filters [k, E, F].
#
# Answer: drop the axes of size 1.

# %%
with graph.as_default():
    conv1d = tf.nn.conv1d(net.embedded_chars, filters[:, :, 0], stride=1, padding="VALID")
np.testing.assert_allclose(session.run(conv1d, feed)[0], by_hand, atol=1e-6)
session.close()
