"""Exporting a run for a reviewer, and verifying one."""
