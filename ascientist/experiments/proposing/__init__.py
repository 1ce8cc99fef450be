"""Turning an ordinary notebook into an experiment."""
