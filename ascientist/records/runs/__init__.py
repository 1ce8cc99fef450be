"""A run, with its versions, its results and what was said of it."""
