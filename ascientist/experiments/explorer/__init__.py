"""Exploring the open rows of a table: the notebook, the model that writes it, and the hypotheses that come of it."""
