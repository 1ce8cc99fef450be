"""Conditions that are commands. Each call runs in a new copy of the experiment's repository."""
