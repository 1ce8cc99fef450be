"""A reader for each format that papers and libraries come in."""
