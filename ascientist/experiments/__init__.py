"""Experiments: plans, codeblocks, notebooks and the builder."""
