"""Ideas: making them, finding duplicates and ranking them, and reading and writing other tools' files."""
