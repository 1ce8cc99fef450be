"""Takes from a researcher's table what the statistics of a plan of version 2 start from, for each design."""
