"""Models on disk: our run folder, checkpoint files and exports."""
