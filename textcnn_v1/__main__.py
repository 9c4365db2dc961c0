"""`python -m textcnn_v1` is the `textcnn-v1` program."""

import sys

from textcnn_v1.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
