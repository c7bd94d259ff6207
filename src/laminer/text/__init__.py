"""Tokens, sentences, tag schemes, and the way between spans and tokens."""
