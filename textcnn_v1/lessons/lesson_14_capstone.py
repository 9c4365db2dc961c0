# %% [markdown]
# # 14. Capstone: the network and the loop, from an empty file
#
# You have now seen every part. What is left is to write them all yourself, and to get the very
# numbers that TensorFlow 1.15 got. It trained the small model of lesson 11 for twenty more steps,
# and recorded each layer, each loss and the final weights. These are the golden values.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.lessons import OLD_CHECKPOINT, OLD_RUN, show

golden = dict(np.load(OLD_RUN / "expected.npz"))
for key in ("input_x", "conv/3", "pooled/3", "logits", "train_x", "train_y", "train_loss"):
    print(f"{key:<12}{golden[key].shape}")

# %%
show.curves(
    "The losses that your loop must give. Every fifth batch has wrong labels, for large gradients.",
    range(301, 321),
    {"TensorFlow 1.15": golden["train_loss"]},
    xlabel="step",
    ylabel="loss",
    xticks=range(301, 321, 5),
)

# %% [markdown]
# ## The mistake: a saver made too early
#
# A `Saver` covers the variables that exist when it is made. Make it before `minimize`, and Adam's
# are left out. If you then initialise those, the first loss is right and all later ones are off.

# %%
with tf.Graph().as_default():
    bias = tf.get_variable("output/b", [2])
    print("before:", [variable.op.name for variable in tf.global_variables()])
    tf.train.AdamOptimizer(1e-3).minimize(tf.nn.l2_loss(bias))
    print("after: ", [variable.op.name for variable in tf.global_variables()])
print("saved: ", len(tf.train.list_variables(OLD_CHECKPOINT)), "variables")

# %% [markdown]
# ## Exercise
#
# Write two functions, with nothing but `tensorflow.compat.v1`. The check goes through your work in
# order and names the first layer or step that differs, so run it often.
#
# `network(input_x, keep_prob)` takes int32 ids [B, 16] and returns scores [B, 2]. It looks the ids
# up. For each k of 3, 4 and 5 it convolves, adds the bias, applies ReLU and takes the maximum. It
# joins the 24 features, applies dropout, and ends in a linear layer. Its variables are:
#
# | name               | shape         |
# |--------------------|---------------|
# | `embedding/W`      | [156, 16]     |
# | `conv-maxpool-k/W` | [k, 16, 1, 8] |
# | `conv-maxpool-k/b` | [8]           |
# | `W`                | [24, 2]       |
# | `output/b`         | [2]           |
#
# `train(start, batches, keep_prob, end)` builds a graph of its own around `network`.
#
# 1. The loss is the mean softmax cross-entropy, plus 0.1 times the `tf.nn.l2_loss` of `W` and of
#    `output/b`.
# 2. The optimiser is Adam at 1e-3. It counts in an int32 variable, `global_step`.
# 3. Restore every variable from the checkpoint prefix `start`.
# 4. Take a step for each pair of ids and one-hot labels in `batches`, at the given `keep_prob`.
# 5. Save to the prefix `end`, and return the list of the steps' losses.
