"""Ideas: proposing them from papers."""
