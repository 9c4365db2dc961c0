"""The TensorFlow graph: its literal and fast forms, and the ops that train it."""
