"""Beam search, and the scorers that bias it."""
