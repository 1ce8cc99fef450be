"""A plan, its claims, and what it has to work with."""
