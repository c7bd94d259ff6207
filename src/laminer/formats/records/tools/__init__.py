"""The JSON of particular tools and data sets."""
