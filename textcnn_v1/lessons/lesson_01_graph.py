# %% [markdown]
# # 1. A graph is not a value
#
# In graph mode, Python code does not compute. It adds operations to a `Graph`, and gets back
# tensors: names for results that do not exist yet.

# %%
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.lessons import show

graph = tf.Graph()
with graph.as_default():
    a, b, c = tf.constant(2, name="a"), tf.constant(4, name="b"), tf.constant(5, name="c")
    total = tf.add(a, b, name="total")
    product = tf.multiply(b, c, name="product")
    gap = tf.subtract(product, total, name="gap")
print(total.name, total.dtype.name)
print([op.name for op in graph.get_operations()])

# %% [markdown]
# A `Session` computes. You give it fetches: a tensor, a tensor's name, or a list or dict of them.
# It runs only the operations that those need.

# %%
session = tf.Session(graph=graph)
print(session.run(total))
print(*session.run([total, "gap:0"]))

# %%
show.fetches("A fetch runs the coloured operations, and no others.", session, total, gap)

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
with graph.as_default():
    for step in range(3):
        session.run(total + step)
        print("operations:", len(graph.get_operations()))
    graph.finalize()
    try:
        session.run(total + 3)
    except RuntimeError as error:
        print(error)
session.close()

# %% [markdown]
# ## Exercise
#
# `count_up` gives the right numbers, but it leaks. Mend it, so that it adds nothing to the graph.


# %%
def count_up(session: tf.Session, total: tf.Tensor, steps: int) -> list[int]:
    """The values total, total + 1, and so on."""
    return [session.run(total + step) for step in range(steps)]
