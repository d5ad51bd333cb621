"""The values, errors and file handling that every other package shares."""

__version__ = "0.5.0"
