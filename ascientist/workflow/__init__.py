"""The work on a study: each module joins stages to the store."""
