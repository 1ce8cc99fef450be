"""Reading the researcher's tables."""
