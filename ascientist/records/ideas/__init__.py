"""Papers, and the ideas that come of them."""
