"""Both engines against the numbers that TensorFlow 1.15.5 recorded."""

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from tests.shared import GOLDEN, golden
from textcnn_v1.config import ENGINES, PRESETS, Sized
from textcnn_v1.graph.fast import FastForm
from textcnn_v1.graph.optimizer import minimize
from textcnn_v1.graph.sessions import assign, new_graph, new_session
from textcnn_v1.model import TextCNN

CASES = ["britz", "britz-5class", "brightmart-bn", "brightmart-bn-multilabel"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", CASES)
def test_logits_loss_gradients_and_twenty_steps(case, engine):
    facts, expected = golden(case)
    reader = tf.train.load_checkpoint(str(GOLDEN / case / facts["checkpoint"]))
    saved = {name: reader.get_tensor(name) for name in facts["variables"]}
    same = "sequence_length vocab_size embedding_size num_filters num_classes multi_label"
    config = Sized.of(
        PRESETS[facts["family"]],
        filter_sizes=tuple(facts["widths"]),
        **{key: facts[key] for key in [*same.split(), "learning_rate", "l2"]},
    )
    # brightmart's two unused variables count in his penalty, and so in his loss.
    unused = [name for name in ("Variable", "Variable_1") if name in saved]
    unused_penalty = config.l2 * sum((saved[name] ** 2).sum() / 2 for name in unused)

    with new_graph().as_default() as graph, new_session(graph) as session:
        step = tf.get_variable("global_step", initializer=0, trainable=False)
        parts = FastForm().parts() if engine == "fast" else {}
        net = TextCNN(config=config, global_step=step, **parts)
        train_op, gradients = minimize(net, step)
        variables = {v.op.name: v for v in tf.global_variables()}
        assign(session, variables, {"global_step": 0, **saved})

        def feed(x, y, training):
            values = (x, y, 1.0, training)
            inputs = (net.input_x, net.input_y, net.dropout_keep_prob, net.is_training)
            return dict(zip(inputs, values, strict=True))

        probe = feed(expected["input_x"], expected["labels"], False)
        logits, loss = session.run([net.scores, net.loss], probe)
        np.testing.assert_allclose(logits, expected["logits"], rtol=0, atol=1e-5)
        assert loss + unused_penalty == pytest.approx(expected["loss"], abs=1e-5)

        batches = list(zip(expected["train_x"], expected["train_y"], strict=True))
        dense = {name: tf.convert_to_tensor(g) for name, g in gradients.items()}
        gradients = session.run(dense, feed(*batches[0], True))
        assert set(gradients) == set(facts["trainable"]) - set(unused)
        for name, gradient in gradients.items():
            np.testing.assert_allclose(gradient, expected[f"grad/{name}"], rtol=0, atol=1e-5)

        losses = [session.run([net.loss, train_op], feed(*batch, True))[0] for batch in batches]
        np.testing.assert_allclose(losses, expected["train_loss"] - unused_penalty, atol=1e-4)
        after = session.run(variables)

    assert after.pop("global_step") == saved.get("global_step", 0) + 20
    left_out = ("Variable", "global_step", "Global_Step", "Epoch_Step", "learning_rate")
    assert set(after) == {name for name in saved if not name.startswith(left_out)}
    for name, value in after.items():
        wanted = expected[f"after/{name}"]
        assert np.abs(value - wanted).max() <= 1e-4 * np.abs(wanted).max(), name
