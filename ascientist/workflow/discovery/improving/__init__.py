"""`improve`: a search for changes to a repository, and the run that confirms them."""
