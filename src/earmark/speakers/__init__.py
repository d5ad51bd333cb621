"""Who said each word."""
