# %% [markdown]
# # 6. Max over time
#
# After the bias and ReLU, each filter has a response at every place. `max_pool` with a window of
# all L-k+1 places keeps the strongest. The filter now says "my phrase occurs", and forgets where.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1

L, k, F = 10, 3, 4
graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(L, 2, vocab_size=9, embedding_size=8, filter_sizes=[k], num_filters=F)
    biased = tf.nn.bias_add(net.layers["conv-3"], net.variables["conv-maxpool-3/b"])
    active = tf.nn.relu(biased)  # [B, L-k+1, 1, F]
    pooled = tf.nn.max_pool(active, [1, L - k + 1, 1, 1], [1, 1, 1, 1], "VALID")  # [B, 1, 1, F]
    features = tf.reshape(pooled, [-1, F])  # [B, F]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
print(active.shape, "->", pooled.shape, "->", features.shape)

# %% [markdown]
# The same phrase early or late in the text gives the same features.

# %%
feed = {net.input_x: [[0, 0, 5, 6, 7, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 5, 6, 7, 0, 0]]}
responses, ours, theirs = session.run([active, features, net.h_pool_flat], feed)
np.testing.assert_array_equal(ours, responses.max(axis=(1, 2)))
np.testing.assert_allclose(ours, theirs, atol=1e-6)
print("early equals late:", np.allclose(ours[0], ours[1], atol=1e-6))

# %% [markdown]
# ## The mistake: a pool of the wrong size
#
# A window one short leaves two results for each text. `reshape` with -1 hides that by inventing
# texts, and the error comes much later, when the labels do not fit.

# %%
with graph.as_default():
    short = tf.nn.max_pool(active, [1, L - k, 1, 1], [1, 1, 1, 1], "VALID")
    wrong = tf.reshape(short, [-1, F])
print("2 texts in,", len(session.run(wrong, feed)), "rows out")

# %% [markdown]
# ## Exercise
#
# Does it matter whether the bias and ReLU come before the maximum or after it?
#
# Answer: no, since both keep the order of their inputs. After it they have L-k+1 times less to
# do, which is one of the things that the fast engine uses.

# %%
with graph.as_default():
    peaks = tf.reduce_max(net.layers["conv-3"], axis=[1, 2])
    reordered = tf.nn.relu(peaks + net.variables["conv-maxpool-3/b"])
np.testing.assert_allclose(session.run(reordered, feed), ours, atol=1e-6)
session.close()
