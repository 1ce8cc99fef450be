"""The one reader of tables, for the host and the sandbox.

`settling.settle` goes through a file once and returns a `Reading`, which is stored and gives the DataFrame anywhere.
`cells.read_cells` gives the same rows as they were written, with their lines, to code that knows what they mean.
"""
