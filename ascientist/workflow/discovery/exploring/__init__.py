"""`explore`: from a table to the hypotheses that hold in its sealed rows."""
