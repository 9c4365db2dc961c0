# %% [markdown]
# # 6. Max over time
#
# After the bias and ReLU, each filter has a response at every place. `max_pool` with a window of
# all L-k+1 places keeps the strongest. The filter now says "my phrase occurs", and forgets where.
# Here is the whole block. Its batch norm is the next lesson.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1 import model
from textcnn_v1.lessons import OLD_CHECKPOINT, OLD_RUN, show

# %%
show.source(model.conv_block)

# %% [markdown]
# Random filters would show little, so we restore a small trained model that comes with the lessons.

# %%
L, k, F = 12, 3, 8
graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(L, 2, vocab_size=156, embedding_size=16, num_filters=F)
    session = tf.Session()
    tf.train.Saver().restore(session, OLD_CHECKPOINT)
with textcnn_v1.load(OLD_RUN) as trained:
    ids = trained.encode(["the plot is dull but the cast is great"])[:, :L]
    words = [trained.vocabulary.words[i] if i else "_" for i in ids[0]]

active, pooled = net.layers["relu-3"], net.layers["pool-3"]
responses, features = session.run([active, pooled], {net.input_x: ids})
np.testing.assert_array_equal(features, responses.max(axis=1, keepdims=True))
print(active.shape, "->", pooled.shape)

# %%
show.tables(
    "A column for each filter. Only its strongest response goes on. An underscore is padding.",
    [
        show.Table(
            "responses [L-k+1, F]",
            responses[0, :, 0],
            [" ".join(words[at : at + k]) for at in range(L - k + 1)],
            marks=[(at, f, 1, 1) for f, at in enumerate(responses[0, :, 0].argmax(axis=0))],
        )
    ],
    [show.Table("features [F]", features[0, 0], ["maximum".rjust(13)])],
)

# %% [markdown]
# The same phrase early or late in the text gives the same features.

# %%
feed = {net.input_x: [[0, 0, 5, 6, 7] + [0] * 7, [0] * 7 + [5, 6, 7, 0, 0]]}
early, late = session.run(pooled, feed)
print("early equals late:", np.allclose(early, late, atol=1e-6))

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
session.close()

# %% [markdown]
# ## Exercise
#
# In the blog's network, a window of nothing but padding can win. Change `max_over_words` so that
# only the first `lengths[b]` places of text b count. Responses may be negative. Look up
# `tf.sequence_mask` and `tf.where_v2`.


# %%
def max_over_words(responses: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """From [B, L-k+1, F] and [B] to [B, F]."""
    return tf.reduce_max(responses, axis=1)
