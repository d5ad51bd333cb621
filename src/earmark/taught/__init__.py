"""Languages that users teach: their letters, their files, and hearing them."""
