"""The training data of the personal-data model."""
