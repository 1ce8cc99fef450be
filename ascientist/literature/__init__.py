"""Papers: reading them."""
