"""Reports, generated from executed notebooks. No model writes in them unlabelled."""
