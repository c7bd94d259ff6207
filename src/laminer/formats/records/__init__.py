"""JSON records in the dialects of annotation tools and data sets."""
