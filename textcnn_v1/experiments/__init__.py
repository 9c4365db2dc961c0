"""Cross-validation and the published experiments."""
