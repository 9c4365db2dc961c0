# %% [markdown]
# # 12. The same weights in Keras
#
# The weights are only arrays, so the way out to TensorFlow 2 is to build the same layers in Keras
# and copy them over.

# %%
import keras
import numpy as np

import textcnn_v1
from textcnn_v1.data.named import load_named

sample = load_named("sample").train
labels = [label for (label,) in sample.labels]
model = textcnn_v1.train(sample.texts, labels, preset="britz", steps=20, num_filters=8)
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

ids = model.encode(sample.texts[:50])
np.testing.assert_allclose(twin(ids, training=False), model.logits(ids), atol=1e-4)
print("equal logits on", len(ids), "texts")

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
# Get the model's probabilities from the twin.
#
# Answer: the twin ends at the logits, so apply the softmax.

# %%
probabilities = keras.ops.softmax(twin(ids, training=False))
np.testing.assert_allclose(probabilities, model.predict_proba(sample.texts[:50]), atol=1e-4)
model.close()
