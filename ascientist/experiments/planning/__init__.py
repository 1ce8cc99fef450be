"""The plan as a file, and the planner that writes one."""
