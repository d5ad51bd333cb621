"""Names: users' lists of them, and finding them in text."""
