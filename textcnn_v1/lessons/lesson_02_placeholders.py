# %% [markdown]
# # 2. Placeholders and shapes
#
# A placeholder is a hole in the graph, filled on each run through `feed_dict`. Its **static**
# shape is known while the graph is built; `None` leaves a size open. Its **dynamic** shape,
# `tf.shape`, is a tensor that has a value only during a run.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.lessons import show

graph = tf.Graph()
with graph.as_default():
    input_x = tf.placeholder(tf.int32, [None, 5], "input_x")  # [B, L]
    dynamic = tf.shape(input_x)
    words = tf.count_nonzero(input_x, axis=1)  # [B]

batch = [[4, 9, 2, 0, 0], [7, 0, 0, 0, 0]]
session = tf.Session(graph=graph)
print("static: ", input_x.shape)
print("dynamic:", session.run(dynamic, {input_x: batch}))
print("words:  ", session.run(words, {input_x: batch}))

# %%
show.tables(
    "One graph and two feeds. The batch size may change from run to run, but the length may not.",
    *(
        [
            show.Table(f"input_x, fed {np.array(fed).shape}", fed),
            show.Table("words", session.run(words, {input_x: fed})[:, None], sign="→"),
        ]
        for fed in (batch, [[3, 1, 4, 1, 5], [9, 2, 0, 0, 0], [6, 5, 3, 5, 0]])
    ),
)

# %% [markdown]
# The TextCNN leaves the batch size B open. It fixes the length L, because its pooling needs that
# number while the graph is built. So every text is padded with id 0, or cut. These are its
# placeholders; K is the number of classes.

# %%
show.source(textcnn_v1.TextCNN.__init__, "self.input_x =", "self.is_training =")

# %%
with tf.Graph().as_default():
    net = textcnn_v1.TextCNN(sequence_length=5, num_classes=2, vocab_size=10)
assert net.input_x.shape.as_list() == input_x.shape.as_list()
for placeholder in (net.input_x, net.input_y, net.dropout_keep_prob):
    print(placeholder.op.name, placeholder.shape)

# %% [markdown]
# ## The mistake: a missing feed
#
# A run must feed every placeholder that its fetches depend on, and each value must fit the static
# shape.

# %%
try:
    session.run(words)
except tf.errors.InvalidArgumentError as error:
    print(next(line for line in error.message.splitlines() if "must feed" in line))
try:
    session.run(words, {input_x: [[4, 9, 2]]})
except ValueError as error:
    print(error)
session.close()

# %% [markdown]
# ## Exercise
#
# Kim pads each text in front too. `pad_in_front` should do that for a batch of any size, but it
# fails. Find out why, and mend it.


# %%
def pad_in_front(input_x: tf.Tensor) -> tf.Tensor:
    """From [B, L] to [B, 2+L], with two zeros before each text."""
    pads = tf.zeros([input_x.shape[0], 2], tf.int32)
    return tf.concat([pads, input_x], axis=1)
