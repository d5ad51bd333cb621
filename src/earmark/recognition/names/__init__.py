"""Respelling recognised words as a name list has them."""
