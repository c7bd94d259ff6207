"""Tagging with a stored model, through ONNX Runtime."""
