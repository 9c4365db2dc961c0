"""The command line. It only parses and prints.

Each command's module has `add_arguments` and `run`. Heavy imports wait inside `run`, so that
help and usage errors come at once.
"""
