"""Keeps the evaluator, the data and the seeding frozen while a search changes the rest."""
