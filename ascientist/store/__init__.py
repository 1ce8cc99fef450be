"""A study on disk: its folder, settings and database."""
