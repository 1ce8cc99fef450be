"""The designs whose data the host owns: how each splits, hands out and scores.

They lie in `lab` because a notebook that is run by hand has no host, and then plays that part itself. The records read
some of these modules, so this file imports nothing.
"""
