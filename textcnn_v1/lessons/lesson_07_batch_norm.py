# %% [markdown]
# # 7. Batch norm, is_training and UPDATE_OPS
#
# Batch norm shifts and scales each filter's responses to mean 0 and variance 1. In training it
# uses the batch's own moments. Afterwards it must not, or a text's label would depend on its
# neighbours; so it keeps moving averages of them, and a placeholder chooses.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.config import preset_config

config = preset_config("blog-bn", filter_sizes=[3], num_filters=4, norm_decay=0.9)
graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(sequence_length=12, num_classes=2, vocab_size=50, config=config)
    conv = net.layers["conv-3"]  # [B, L-k+1, 1, F]
    beta, moving_mean, moving_variance = (net.variables[name] for name in net.names.norm(3))

    batch_mean, batch_variance = tf.nn.moments(conv, axes=[0, 1, 2])
    mean = tf.where(net.is_training, batch_mean, moving_mean)
    variance = tf.where(net.is_training, batch_variance, moving_variance)
    normalised = (conv - mean) / tf.sqrt(variance + config.norm_epsilon) + beta

    update_ops = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    session = tf.Session()
    session.run(tf.global_variables_initializer())

ids = np.random.default_rng(0).integers(50, size=(64, 12))
training = {net.input_x: ids, net.is_training: True}
inference = {net.input_x: ids, net.is_training: False}
for feed in (training, inference):
    ours, theirs = session.run([normalised, net.layers["norm-3"]], feed)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
print(f"spread in training: {session.run(normalised, training).std():.1f}")

# %% [markdown]
# ## The mistake: a forgotten UPDATE_OPS
#
# Nothing depends on the operations that update the moving averages, so no fetch runs them. They
# wait in the collection `UPDATE_OPS`. Forget it, and training looks fine, while inference still
# divides by the initial variance of 1.

# %%
for _ in range(100):
    session.run(normalised, training)
print("moving variance:", session.run(moving_variance))
print(f"spread at inference: {session.run(normalised, inference).std():.1f}")

# %% [markdown]
# Fetch them with each step, or build the train op under `tf.control_dependencies(update_ops)`.

# %%
for _ in range(100):
    session.run([normalised, update_ops], training)
print(f"spread at inference: {session.run(normalised, inference).std():.1f}")

# %% [markdown]
# ## Exercise
#
# The usual decay is 0.999, not our 0.9. After 500 steps, how much of a moving average is still
# its initial value?
#
# Answer: most of it. That is why `textcnn-v1 train` measures the statistics anew before it saves,
# and why `inspect` warns of stale ones.

# %%
assert round(0.999**500, 2) == 0.61
session.close()
