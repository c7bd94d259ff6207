"""Bidirectional RNNs."""
