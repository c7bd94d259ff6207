"""Formats that mark entities inside the text."""
