"""Fitting a network in memory."""
