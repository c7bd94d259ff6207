"""Layers that read a word's spelling."""
