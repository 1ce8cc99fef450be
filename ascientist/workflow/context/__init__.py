"""What all work needs: the workspace, its data, its progress, and who is at work."""
