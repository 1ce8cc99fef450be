"""Questions of a finding, each answered by one cell that is run on its rows."""
