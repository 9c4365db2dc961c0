# %% [markdown]
# # 3. Variables, scopes and reuse
#
# A variable keeps its value between runs. The value lives in the session; the graph holds only
# its name, its shape and an operation that initialises it. `get_variable` makes one, and
# `variable_scope` gives its name a prefix.

# %%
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
# So two sessions on one graph each have their own values.

# %%
with graph.as_default():
    add_one = bias.assign_add(tf.ones([128]))
with tf.Session(graph=graph) as first, tf.Session(graph=graph) as second:
    first.run(initialise)
    second.run(initialise)
    first.run(add_one)
    print(first.run(bias)[:4], second.run(bias)[:4])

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
# To rank two texts, one layer has to score both. `score` fails when it is called a second time.
# Make all its calls share one variable, `score/W`.


# %%
def score(features: tf.Tensor) -> tf.Tensor:
    """From [B, H] to [B, 1]."""
    with tf.variable_scope("score"):
        return features @ tf.get_variable("W", [features.shape[1], 1])
