# %% [markdown]
# # 12. The same weights in Keras
#
# The weights are only arrays, so the way out to TensorFlow 2 is to build the same layers in Keras
# and copy them over.

# %%
import keras
import numpy as np

import textcnn_v1
from textcnn_v1.lessons import OLD_RUN

model = textcnn_v1.load(OLD_RUN)
config, weights = model.stored.config, model.stored.weights

input_x = keras.Input([config.sequence_length], dtype="int32")
embedding = keras.layers.Embedding(config.vocab_size, config.embedding_size)
convs = {k: keras.layers.Conv1D(8, k, activation="relu") for k in config.filter_sizes}
output = keras.layers.Dense(config.num_classes)

embedded = embedding(input_x)
pooled = [keras.layers.GlobalMaxPooling1D()(conv(embedded)) for conv in convs.values()]
features = keras.layers.Dropout(0.5)(keras.layers.Concatenate()(pooled))
twin = keras.Model(input_x, output(features))

# %% [markdown]
# `Conv1D` wants filters [k, E, F], without the channel axis. There is no session and no feed:
# calling the model computes, and `training=False` stands for both the keep probability and
# `is_training`.

# %%
embedding.set_weights([weights["embedding/W"]])
for k, conv in convs.items():
    conv.set_weights([weights[f"conv-maxpool-{k}/W"][:, :, 0], weights[f"conv-maxpool-{k}/b"]])
output.set_weights([weights["W"], weights["output/b"]])

ids = model.encode(["a wonderful film", "the soup is cold", "what a waste of a night!"])
np.testing.assert_allclose(twin(ids, training=False), model.logits(ids), atol=1e-4)
print("equal logits on", len(ids), "texts")
model.close()

# %% [markdown]
# ## The mistake: keep probability for rate
#
# TensorFlow 1 said how much to **keep**; Keras asks how much to **drop**. At 0.5 nobody notices.
# brightmart's 0.8, copied as it is, keeps a fifth.

# %%
kept = keras.layers.Dropout(0.8, seed=0)(np.ones((100, 100)), training=True)
print(f"share kept: {np.mean(np.asarray(kept) > 0):.1f}")

# %% [markdown]
# ## Exercise
#
# brightmart's block has batch norm between the convolution and the bias:
#
#     (conv - mean) / sqrt(variance + 1e-3) + beta + bias
#
# Once it is trained, a plain `Conv1D` can do all of that. Work out that layer's weights.


# %%
def fold_norm(
    filters: np.ndarray, bias: np.ndarray, beta: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> list[np.ndarray]:
    """From filters [k, E, 1, F] and four vectors [F] to a kernel [k, E, F] and a bias [F]."""
    return [filters[:, :, 0], bias]
