# %% [markdown]
# # 4. Embedding lookup
#
# A vocabulary numbers the words. The embedding is a table with one row of E numbers for each of
# the V ids, and a lookup replaces each id with its row.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1

vocabulary = ["<PAD>", "a", "fine", "dull", "film"]
ids = np.array([[vocabulary.index(word) for word in "a fine film <PAD> <PAD>".split()]])

graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(sequence_length=5, num_classes=2, vocab_size=5, embedding_size=3)
    embedded = tf.nn.embedding_lookup(net.W, net.input_x)  # [B, L, E]
    image = tf.expand_dims(embedded, -1)  # [B, L, E, 1]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
print("ids:", ids, "table:", net.W.shape)
print("embedded:", embedded.shape, "image:", image.shape)

# %% [markdown]
# It is NumPy's indexing, no more. The last axis of size 1 is a colour channel: `conv2d` was made
# for images, and will take the text for one that is L high and E wide.

# %%
table, ours, theirs = session.run([net.W, image, net.embedded_chars_expanded], {net.input_x: ids})
np.testing.assert_array_equal(ours[..., 0], table[ids])
np.testing.assert_array_equal(ours, theirs)
print("both pads have the same row:", (ours[0, 3] == ours[0, 4]).all())

# %% [markdown]
# ## The mistake: another model's vocabulary
#
# An id past the table is an error on a CPU. An id that merely means another word is no error at
# all, so a model is worthless without the vocabulary that it was trained with.

# %%
try:
    session.run(embedded, {net.input_x: [[1, 2, 7, 0, 0]]})
except tf.errors.InvalidArgumentError as error:
    print(next(line for line in error.message.splitlines() if "is not in" in line))
print("read with a sorted vocabulary:", *(sorted(vocabulary)[i] for i in ids[0]))

# %% [markdown]
# ## Exercise
#
# Get the same result from a matrix product.
#
# Answer: multiply one-hot rows by the table. The lookup is the same sum without its zeros.

# %%
with graph.as_default():
    product = tf.one_hot(net.input_x, len(vocabulary)) @ net.W  # [B, L, V] x [V, E]
np.testing.assert_allclose(session.run(product, {net.input_x: ids}), table[ids], atol=1e-6)
session.close()
