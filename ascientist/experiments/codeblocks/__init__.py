"""Reading and writing codeblocks."""
