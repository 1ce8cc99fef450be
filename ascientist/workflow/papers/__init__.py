"""A study's library of papers."""
