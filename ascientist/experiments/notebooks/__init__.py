"""An experiment's cells, rendered as a notebook and executed."""
