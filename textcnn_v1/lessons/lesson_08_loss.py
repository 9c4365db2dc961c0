# %% [markdown]
# # 8. Dropout, loss and gradients
#
# The maxima of all the filters are the text's H features. Dropout zeroes some at random and scales
# up the rest, so that no class can lean on one filter. A linear layer then scores each class.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1 import model
from textcnn_v1.lessons import show

graph = tf.Graph()
with graph.as_default():
    # Given a step counter, TextCNN draws values and dropout masks that follow from the step.
    step = tf.get_variable("global_step", initializer=0, trainable=False)
    net = textcnn_v1.TextCNN(6, 2, vocab_size=20, embedding_size=8, num_filters=3, global_step=step)
    next_step = step.assign_add(1)
    session = tf.Session()
    session.run(tf.global_variables_initializer())

ids, labels = [[3, 1, 4, 1, 5, 0], [9, 2, 6, 0, 0, 0]], np.eye(2)
feed = {net.input_x: ids, net.input_y: labels, net.dropout_keep_prob: 1.0}


def first_text(tensor: tf.Tensor, keep: float) -> np.ndarray:
    session.run(next_step)
    return session.run(tensor, {**feed, net.dropout_keep_prob: keep})[0]


# %%
show.tables(
    "One text's features. At a keep probability of 0.5, those that survive are doubled.",
    [
        show.Table(
            "after dropout [H]",
            [first_text(net.h_drop, keep) for keep in (1.0, 0.5, 0.5, 0.5)],
            ["keep 1", "keep 0.5", "the next step", "and the next"],
        )
    ],
)

# %% [markdown]
# Softmax turns the scores into probabilities. The loss is their cross-entropy: minus the logarithm
# of the right label's probability, averaged over the batch.

# %%
show.source(model.measure)

# %%
scores, loss = session.run([net.scores, net.loss], feed)
probabilities = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
np.testing.assert_allclose(loss, -np.log(probabilities[labels == 1]).mean(), atol=1e-5)

# %% [markdown]
# `tf.gradients` computes nothing either. It walks back from the loss and adds the operations of
# the chain rule. The embedding's gradient is sparse: only rows that were looked up have one.

# %%
with graph.as_default():
    before = len(graph.get_operations())
    (gradient,) = tf.gradients(net.loss, [net.W])
print("the graph grew:", len(graph.get_operations()) > before)
print(type(gradient).__name__, "for rows", np.unique(session.run(gradient.indices, feed)))

# %% [markdown]
# ## The mistake: dropout left on
#
# The keep probability is a placeholder so that evaluation can feed 1. Feed the training value,
# and the same text scores differently each time.

# %%
for keep in (0.5, 1.0):
    agree = np.array_equal(first_text(net.scores, keep), first_text(net.scores, keep))
    print(f"keep {keep}: two runs agree: {agree}")
session.close()

# %% [markdown]
# ## Exercise
#
# The output bias is added to each text's scores. Work out the loss's gradient for it on paper, and
# write it in NumPy. The check sets yours beside `tf.gradients`.


# %%
def bias_gradient(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From scores [B, K] and one-hot labels [B, K] to [K]."""
    raise NotImplementedError
