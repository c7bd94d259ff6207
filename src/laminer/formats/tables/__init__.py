"""CSV and Parquet, whose rows are tokens or records."""
