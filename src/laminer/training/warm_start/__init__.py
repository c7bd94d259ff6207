"""What fine-tuning takes from a stored model: its settings, labels and weights."""
