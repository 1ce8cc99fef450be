"""Generating, storing, curating and ranking a study's ideas."""
