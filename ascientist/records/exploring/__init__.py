"""Exploring a table: what was seen in its open rows, and what then held in the sealed ones."""
