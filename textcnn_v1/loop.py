"""The classic loop: feed a batch, run a step, and now and then score the dev data and save.

All else is a hook, as with `tf.train.SessionRunHook`: the loop calls it at fixed points, and hands
it `run`, the state that they share. The blog's model needs next to none.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1 import metrics
from textcnn_v1.data.prepare import Part
from textcnn_v1.graph.optimizer import minimize
from textcnn_v1.graph.sessions import batch_slices, training_config, training_graph
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.metrics import Evaluation
from textcnn_v1.model import TextCNN
from textcnn_v1.names import NAMES


def train(run: Run, hooks: Sequence[Hook], checkpoint_dir: Path | None) -> None:
    """Train on from `run.history`, and add to it."""
    config, history = run.data.config, run.history

    with training_graph() as graph, tf.Session(config=training_config(run.threads)) as session:
        # The model. A hook may replace a part of it, as with a faster form of the same arithmetic.
        global_step = tf.get_variable(NAMES[config.names].step, initializer=0, trainable=False)
        for hook in hooks:
            hook.before_build(run)
        cnn = TextCNN(config=config, global_step=global_step, **run.parts)
        run.cnn, run.error, run.global_step, run.session = cnn, cnn.error, global_step, session
        for hook in hooks:
            hook.after_build(run)

        # The training step: compute_gradients and apply_gradients, by the preset's optimiser.
        run.train_op, run.gradients = minimize(cnn, global_step, run.error)
        for hook in hooks:
            hook.begin(run)

        # Summaries. tf.summary.scalar would say "loss_1", since the model has a scope "loss".
        tags, values = ["loss", "accuracy"], [cnn.loss, cnn.accuracy]
        tf.add_to_collection("summaries", tf.raw_ops.ScalarSummary(tags=tags, values=values))
        summary_op = tf.summary.merge_all()

        saver = tf.train.Saver(max_to_keep=None)
        session.run(tf.global_variables_initializer())
        graph.finalize()  # A graph that grows inside the loop is the classic leak.
        for hook in hooks:
            hook.after_create_session(run)  # Word vectors, or a checkpoint's values.

        started, losses, accuracies = time.perf_counter() - history.seconds, [], []
        for step, x_batch, y_batch in run.batches:
            if run.stop or step > run.last_step:
                break
            run.step = step
            run.save = evaluate = step % run.evaluate_every == 0 or step == run.last_step

            feed_dict = {
                cnn.input_x: x_batch,
                cnn.input_y: y_batch,
                cnn.dropout_keep_prob: config.keep_prob,
                cnn.is_training: True,
            }
            for hook in hooks:
                hook.before_step(run, feed_dict)
            _, run.loss, run.accuracy, run.summary = session.run(
                [run.train_op, cnn.loss, cnn.accuracy, summary_op], feed_dict
            )
            losses.append(run.loss)
            accuracies.append(run.accuracy)
            for hook in hooks:
                hook.after_step(run)  # Such as writer.add_summary, or a moving average.

            if run.save:
                for hook in hooks:
                    hook.before_save(run)
                if evaluate and not history.refitted:
                    scores = fmean(losses), fmean(accuracies), *dev_step(session, cnn, run.data.dev)
                    history.evaluations.append(Evaluation(step, *scores))
                    losses, accuracies = [], []
                else:
                    history.other_saves.append(step)
                history.step, history.seconds = step, time.perf_counter() - started
                if checkpoint_dir:
                    prefix = str(checkpoint_dir / "model")
                    saver.save(session, prefix, step, write_meta_graph=False, write_state=False)
                for hook in reversed(hooks):
                    hook.after_save(run)  # Such as keeping the best model, or stopping early.


def dev_step(session: tf.Session, cnn: TextCNN, dev: Part) -> tuple[float, float, float, float]:
    """With dropout off: loss, accuracy, the score that picks the best step, and threshold."""
    loss, right, counts = 0.0, 0, np.zeros((), int)
    for rows in batch_slices(cnn.config, len(dev)):
        x_batch, y_batch = dev.ids[rows], dev.targets[rows]
        feed_dict = {cnn.input_x: x_batch, cnn.input_y: y_batch, cnn.dropout_keep_prob: 1.0}
        error, accuracy, probabilities = session.run(
            [cnn.error, cnn.accuracy, cnn.probabilities], feed_dict
        )
        loss += float(error) * len(x_batch)
        right += round(float(accuracy) * len(x_batch))
        if cnn.config.multi_label:
            counts = counts + metrics.count_at_thresholds(probabilities, y_batch)
    loss = loss / len(dev) + float(session.run(cnn.penalty))
    if cnn.config.multi_label:
        threshold, micro_f1, right = metrics.best_threshold(counts)
        return loss, right / len(dev), micro_f1, threshold
    return loss, right / len(dev), right / len(dev), 0.5
