"""PyTorch layers, one idea per file."""
