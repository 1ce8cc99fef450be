"""What several runs say together, and what a reviewer is handed."""
