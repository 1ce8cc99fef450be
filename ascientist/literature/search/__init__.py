"""Searching papers by their words and their meaning."""
