"""Hiding personal data behind stand-ins, and putting it back."""
