"""From a fitted network to the files of a model."""
