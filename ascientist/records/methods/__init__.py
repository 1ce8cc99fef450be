"""A method, its manuscript, and the benchmark that judges both."""
