"""Measurements on documents."""
