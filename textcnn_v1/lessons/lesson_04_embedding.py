# %% [markdown]
# # 4. Embedding lookup
#
# A vocabulary numbers the words. The embedding is a table with one row of E numbers for each of
# the V ids, and a lookup replaces each id with its row. Training moves the rows, so that words
# with a like effect come to have like numbers.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1 import model
from textcnn_v1.lessons import show

vocabulary = ["<PAD>", "a", "fine", "dull", "film"]
words = "a fine film <PAD> <PAD>".split()
ids = np.array([[vocabulary.index(word) for word in words]])  # [B, L]
table = np.random.default_rng(0).uniform(-1, 1, (5, 3)).astype(np.float32)  # [V, E]

graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(sequence_length=5, num_classes=2, vocab_size=5, embedding_size=3)
    session = tf.Session()
    session.run(net.W.assign(table))
embedded = session.run(net.embedded_chars, {net.input_x: ids})
print(ids.shape, "->", embedded.shape)

# %%
show.tables(
    "Each id picks a row. Both pads pick row 0, and no word picks row 3, which belongs to dull.",
    [
        show.Table("ids [L]", ids.T, words),
        show.Table(
            "W [V, E]",
            table,
            [f"row {i}" for i in range(len(table))],
            links=list(enumerate(ids[0])),
        ),
        show.Table(
            "embedded [L, E]", embedded[0], words, links=[(i, at) for at, i in enumerate(ids[0])]
        ),
    ],
)

# %% [markdown]
# This is the code that made `net.embedded_chars`. Most models have no second table.

# %%
show.source(model.embed)

# %% [markdown]
# It is NumPy's indexing, no more. The network then adds a last axis of size 1, a colour channel:
# `conv2d` was made for images, and will take the text for one that is L high and E wide.

# %%
np.testing.assert_array_equal(embedded, table[ids])
print(net.embedded_chars_expanded.shape)

# %% [markdown]
# ## The mistake: another model's vocabulary
#
# An id past the table is an error on a CPU. An id that merely means another word is no error at
# all, so a model is worthless without the vocabulary that it was trained with.

# %%
try:
    session.run(net.embedded_chars, {net.input_x: [[1, 2, 7, 0, 0]]})
except tf.errors.InvalidArgumentError as error:
    print(next(line for line in error.message.splitlines() if "is not in" in line))
print("read with a sorted vocabulary:", *(sorted(vocabulary)[i] for i in ids[0]))
session.close()

# %% [markdown]
# ## Exercise
#
# A lookup is a linear layer in disguise. Get the same result from a matrix product, with no
# `embedding_lookup` or `gather`. You will need `tf.one_hot`.


# %%
def look_up(table: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
    """From [V, E] and [B, L] to [B, L, E]."""
    return tf.nn.embedding_lookup(table, ids)
