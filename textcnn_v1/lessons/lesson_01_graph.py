# %% [markdown]
# # 1. A graph is not a value
#
# In graph mode, Python code does not compute. It adds operations to a `Graph`, and gets back
# tensors: names for results that do not exist yet.

# %%
import tensorflow.compat.v1 as tf

import textcnn_v1

graph = tf.Graph()
with graph.as_default():
    a = tf.constant(3, name="a")
    total = tf.add(a, a, name="total")
    square = tf.multiply(total, total, name="square")
print(total.name, total.dtype.name)
print([op.name for op in graph.get_operations()])

# %% [markdown]
# A `Session` computes. You give it fetches: a tensor, a tensor's name, or a list or dict of them.
# It runs only the operations that those need.

# %%
with tf.Session(graph=graph) as session:
    print(session.run(total))
    print(*session.run([total, "square:0"]))

# %% [markdown]
# The package's `TextCNN` is no different. Its constructor only adds operations, and its
# attributes are tensors that you can also find by name.

# %%
with tf.Graph().as_default() as model_graph:
    net = textcnn_v1.TextCNN(sequence_length=56, num_classes=2, vocab_size=1000)
assert model_graph.get_tensor_by_name("output/scores:0") is net.scores
print(net.scores.name, net.scores.shape)

# %% [markdown]
# ## The mistake: a graph that grows inside the loop
#
# `total + step` looks like arithmetic, but each time it adds operations. A training loop that
# does this gets slower with every step. `finalize` turns the leak into an error.

# %%
with graph.as_default(), tf.Session() as session:
    for step in range(3):
        session.run(total + step)
        print("operations:", len(graph.get_operations()))
    graph.finalize()
    try:
        session.run(total + 3)
    except RuntimeError as error:
        print(error)

# %% [markdown]
# ## Exercise
#
# Get `total + step` for three steps from the finalized graph, without adding to it.
#
# Answer: fetch the value, then add in Python.

# %%
with tf.Session(graph=graph) as session:
    values = [session.run(total) + step for step in range(3)]
assert values == [6, 7, 8]
