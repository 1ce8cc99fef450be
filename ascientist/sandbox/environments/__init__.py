"""The packages and programs that a sandbox has."""
