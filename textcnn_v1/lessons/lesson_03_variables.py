# %% [markdown]
# # 3. Variables, scopes and reuse
#
# A variable keeps its value between runs. The value lives in the session; the graph holds only
# its name, its shape and an operation that initialises it. `get_variable` makes one, and
# `variable_scope` gives its name a prefix.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1

graph = tf.Graph()
with graph.as_default():
    with tf.variable_scope("conv-maxpool-3"):
        filters = tf.get_variable("W", [3, 128, 1, 128])  # [k, E, 1, F]
        bias = tf.get_variable("b", [128], initializer=tf.constant_initializer(0.1))
    initialise = tf.global_variables_initializer()
print(filters.op.name, filters.shape)

# %% [markdown]
# Names matter, because a checkpoint is a map from names to arrays. These two are the very names
# that the package uses.

# %%
with tf.Graph().as_default():
    net = textcnn_v1.TextCNN(sequence_length=56, num_classes=2, vocab_size=1000)
for variable in (filters, bias):
    assert net.variables[variable.op.name].shape == variable.shape
for name, variable in net.variables.items():
    print(f"{name:<18}{variable.shape}")

# %% [markdown]
# Asking for a name twice is an error, unless the scope says `reuse`. Then you get the same
# variable, which is how two parts of a graph share weights.

# %%
with graph.as_default():
    try:
        with tf.variable_scope("conv-maxpool-3"):
            tf.get_variable("b", [128])
    except ValueError as error:
        print(str(error).partition(",")[0])
    with tf.variable_scope("conv-maxpool-3", reuse=True):
        print("shared:", tf.get_variable("b") is bias)

# %% [markdown]
# ## The mistake: an uninitialised variable
#
# Each new session starts with no values at all. Run the initialiser, or restore a checkpoint.

# %%
with tf.Session(graph=graph) as session:
    try:
        session.run(bias)
    except tf.errors.FailedPreconditionError as error:
        print(type(error).__name__)
    session.run(initialise)
    print(session.run(bias)[:3])

# %% [markdown]
# ## Exercise
#
# Add 1 to the bias in one session. What does a second session on the same graph see?
#
# Answer: its own values, as initialised.

# %%
with graph.as_default():
    add_one = bias.assign_add(tf.ones([128]))
with tf.Session(graph=graph) as first, tf.Session(graph=graph) as second:
    first.run(initialise)
    second.run(initialise)
    first.run(add_one)
    np.testing.assert_allclose([first.run(bias)[0], second.run(bias)[0]], [1.1, 0.1], rtol=1e-6)
