"""Unattended policies that choose which idea is tested next: one pass, a batch, or a campaign."""
