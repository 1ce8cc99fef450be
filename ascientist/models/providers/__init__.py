"""The providers, and what they do about each server's ways."""
