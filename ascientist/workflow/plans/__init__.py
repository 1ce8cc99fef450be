"""Making and editing an experiment's plan, and the codeblocks that it can name."""
