"""Formats that keep entities as offsets beside the text."""
