"""The values, errors and file handling that every other package shares."""
