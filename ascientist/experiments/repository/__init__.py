"""The researcher's repository: which of its files are frozen, and what it needs installed."""
