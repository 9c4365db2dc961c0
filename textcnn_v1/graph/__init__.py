"""The TensorFlow graph: its literal and fast forms, and the ops that train it."""

from textcnn_v1.errors import check_numpy

check_numpy()  # Each of the package's public names leads here before it imports TensorFlow.
