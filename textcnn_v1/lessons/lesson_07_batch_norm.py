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
from textcnn_v1 import model
from textcnn_v1.config import preset_config
from textcnn_v1.lessons import show

# %%
show.source(model.batch_norm)

# %% [markdown]
# The preset `blog-bn` turns it on. We give its filters fixed values, and watch the first one.

# %%
config = preset_config("blog-bn", filter_sizes=[3], num_filters=4, norm_decay=0.9)
random = np.random.default_rng(0)
with tf.Graph().as_default():
    net = textcnn_v1.TextCNN(sequence_length=12, num_classes=2, vocab_size=50, config=config)
    update_ops = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    for weights in (net.W, net.variables["convolution-pooling-3/filter-3"]):
        session.run(weights.assign(random.normal(0, 0.15, weights.shape)))
conv, normalised = net.layers["conv-3"], net.layers["norm-3"]  # [B, L-k+1, 1, F]
moving_variance = net.variables["convolution-pooling-3/cnn_bn_/moving_variance"]


def batch(is_training: bool) -> dict:
    return {net.input_x: random.integers(50, size=(16, 12)), net.is_training: is_training}


print(f"spread in training: {session.run(normalised, batch(True)).std():.1f}")

# %% [markdown]
# ## The mistake: a forgotten UPDATE_OPS
#
# Nothing depends on the operations that update the moving averages, so no fetch runs them. They
# wait in the collection `UPDATE_OPS`. Forget it, and training looks fine, while inference still
# divides by the initial variance of 1.

# %%
forgotten = []
for _ in range(60):
    forgotten.append(session.run(moving_variance)[0])
    session.run(normalised, batch(True))
print(f"spread at inference: {session.run(normalised, batch(False)).std():.1f}")

# %% [markdown]
# Run them with each step, and the averages catch up.

# %%
moving, actual = [], []
for _ in range(60):
    moving.append(session.run(moving_variance)[0])
    responses, _ = session.run([conv, update_ops], batch(True))
    actual.append(responses[..., 0].var())
print(f"spread at inference: {session.run(normalised, batch(False)).std():.1f}")
session.close()

# %%
show.curves(
    "With a decay of 0.9, each step closes a tenth of the gap.",
    range(60),
    {"moving, with UPDATE_OPS": moving, "moving, without": forgotten, "each batch's own": actual},
    xlabel="step",
    ylabel="variance of one filter's responses",
    ylim=(0, 1.1),
)

# %% [markdown]
# The usual decay is 0.999, not our 0.9, and after a short run much of such an average is still its
# initial value. That is why `textcnn-v1 train` measures the statistics anew before it saves, and
# why `inspect` warns of stale ones.

# %%
print(f"left after 500 steps: {0.999**500:.0%}")

# %% [markdown]
# ## Exercise
#
# A loop should not have to remember a second fetch. Change `training_step` so that running its one
# operation also updates the moving averages. Look up `tf.control_dependencies`.


# %%
def training_step(loss: tf.Tensor) -> tf.Operation:
    """The operation that a loop runs once for each batch."""
    return tf.train.GradientDescentOptimizer(0.1).minimize(loss)
