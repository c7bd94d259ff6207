"""Formats with a token and its tags on each line."""
