"""A search for changes that improve a repository."""
