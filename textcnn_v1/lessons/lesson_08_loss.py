# %% [markdown]
# # 8. Dropout, loss and gradients
#
# Dropout zeroes features at random and scales up the rest. A linear layer turns them into a score
# for each class, and the loss is the cross-entropy of the scores' softmax.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1

graph = tf.Graph()
with graph.as_default():
    net = textcnn_v1.TextCNN(sequence_length=6, num_classes=2, vocab_size=20, num_filters=16)
    matrix, bias = net.variables["W"], net.variables["output/b"]
    dropped = tf.nn.dropout(net.h_pool_flat, rate=1 - net.dropout_keep_prob)  # [B, H]
    scores = tf.matmul(dropped, matrix) + bias  # [B, K]
    loss = -tf.reduce_mean(tf.reduce_sum(net.input_y * tf.nn.log_softmax(scores), axis=1))
    session = tf.Session()
    session.run(tf.global_variables_initializer())

ids, labels = [[3, 1, 4, 1, 5, 0], [9, 2, 6, 0, 0, 0]], np.eye(2)
feed = {net.input_x: ids, net.input_y: labels, net.dropout_keep_prob: 1.0}
ours, theirs = session.run([loss, net.loss], feed)
np.testing.assert_allclose(ours, theirs, atol=1e-5)

# %% [markdown]
# `tf.gradients` computes nothing either. It walks back from the loss and adds the operations of
# the chain rule. The embedding's gradient is sparse: only rows that were looked up have one.

# %%
with graph.as_default():
    before = len(graph.get_operations())
    d_bias, d_embedding = tf.gradients(loss, [bias, net.W])
print("the graph grew:", len(graph.get_operations()) > before)
print(type(d_embedding).__name__, "for rows", np.unique(session.run(d_embedding.indices, feed)))

# %% [markdown]
# ## The mistake: dropout left on
#
# The keep probability is a placeholder so that evaluation can feed 1. Feed the training value,
# and the same text scores differently each time.

# %%
for keep in (0.5, 1.0):
    first, second = (session.run(scores, {**feed, net.dropout_keep_prob: keep}) for _ in range(2))
    print(f"keep {keep}: two runs agree: {np.array_equal(first, second)}")

# %% [markdown]
# ## Exercise
#
# Work out the gradient of the output bias on paper, and check it.
#
# Answer: the probabilities minus the labels, averaged over the batch.

# %%
probabilities, found = session.run([net.probabilities, d_bias], feed)
np.testing.assert_allclose(found, (probabilities - labels).mean(axis=0), atol=1e-6)
session.close()
