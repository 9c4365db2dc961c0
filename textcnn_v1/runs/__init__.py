"""Runs on disk, and whole runs of training: starting, saving, resuming."""
