"""Stored models: the folder format, the bundled models and the Hugging Face hub."""
