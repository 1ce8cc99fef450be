"""Statistics, audit rules and meta-analysis: pure functions of raw rows."""
