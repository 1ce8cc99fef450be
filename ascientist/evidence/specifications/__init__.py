"""The curve of specifications: a claim about rows, tested in other reasonable ways.

What is tried is chosen on the open rows, for doing the claim the most harm there. `verify` computes a stored curve
again, so what these modules give for a table must not change.
"""
