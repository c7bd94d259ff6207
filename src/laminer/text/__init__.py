"""Tokens, sentences, tag schemes, alignment, the phrase matcher and the rules for overlaps."""
