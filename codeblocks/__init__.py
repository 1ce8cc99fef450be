"""Vetted parts that an experiment imports. A module's docstring is its manual, and its example is a test."""
