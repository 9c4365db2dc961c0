"""Lessons on graph mode. Each is a runnable file, and the one source of its page and notebook."""

from pathlib import Path

# A small run of Britz's network that TensorFlow 1.15.5 wrote: a copy of tests/golden/britz.
OLD_RUN = Path(__file__).parent / "britz"
OLD_CHECKPOINT = str(OLD_RUN / "checkpoints" / "model-300")
