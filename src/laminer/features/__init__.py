"""Documents to arrays, in NumPy; shared by training and tagging."""
