"""Tuning on the host: which values to try next, and what came of each."""
