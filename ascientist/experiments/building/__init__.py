"""The models that write, repair and read an experiment's code."""
