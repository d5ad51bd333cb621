"""From the name of a place to its coordinates."""
