# %% [markdown]
# # 9. The training loop and summaries
#
# An optimiser adds the gradients and the updates to the graph, and gives back one operation.
# Training is running that again and again. A summary is a tensor too: a string, which a
# `FileWriter` stores for TensorBoard.

# %%
import tempfile
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.config import preset_config
from textcnn_v1.data.named import load_named
from textcnn_v1.data.prepare import prepare

config = preset_config("britz", embedding_size=32, num_filters=16, filter_sizes=[1, 2])
data = prepare(load_named("sample"), config)
folder = tempfile.TemporaryDirectory()

graph = tf.Graph()
with graph.as_default():
    global_step = tf.get_variable("global_step", initializer=0, trainable=False)
    # Given the step, TextCNN draws the same initial values and dropout masks on every run.
    net = textcnn_v1.TextCNN(config=data.config, global_step=global_step)
    optimizer = tf.train.AdamOptimizer(0.01)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train_op = optimizer.minimize(net.loss, global_step)
    summary_op = tf.summary.scalar("loss", net.loss)
    initialise = tf.global_variables_initializer()  # After minimize, which adds Adam's variables.
    writer = tf.summary.FileWriter(folder.name)
graph.finalize()

# %% [markdown]
# Training batches feed dropout and fetch `train_op`. The dev data does neither.

# %%
dev = {net.input_x: data.dev.ids, net.input_y: data.dev.targets[:], net.dropout_keep_prob: 1.0}
session = tf.Session(graph=graph)
session.run(initialise)
random = np.random.default_rng(0)
for step in range(1, 151):
    rows = random.choice(len(data.train), 64, replace=False)
    x, y = data.train.ids[rows], data.train.targets[rows]
    feed = {net.input_x: x, net.input_y: y, net.dropout_keep_prob: 0.5, net.is_training: True}
    _, summary = session.run([train_op, summary_op], feed)
    writer.add_summary(summary, step)
    if step % 50 == 0:
        print(f"step {step}: dev accuracy {session.run(net.accuracy, dev):.2f}")
writer.close()
assert session.run(global_step) == 150

# %% [markdown]
# ## The mistake: fetching train_op on the dev data
#
# One function for both kinds of batch, and the dev data is trained on. The score becomes
# wonderful and means nothing.

# %%
for _ in range(30):
    _, accuracy = session.run([train_op, net.accuracy], dev)
print(f"dev accuracy {accuracy:.2f}")
session.close()

# %% [markdown]
# ## Exercise
#
# Read the losses back from the summary file, and check that they fell.
#
# Answer: it is a TFRecord file, and each record is an `Event`.

# %%
(file,) = Path(folder.name).iterdir()
events = map(tf.Event.FromString, tf.data.TFRecordDataset(str(file)).as_numpy_iterator())
losses = [value.simple_value for event in events for value in event.summary.value]
assert len(losses) == 150 and np.mean(losses[-10:]) < np.mean(losses[:10]) / 2
folder.cleanup()
