"""Layers by which a token or a sentence draws on others."""
