"""The life of one run: build, execute, revise and approve."""
