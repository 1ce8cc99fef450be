"""What the trial viewer shows: a list of trials, and the conditions of one side by side."""
