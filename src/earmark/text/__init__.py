"""Spellings, sounds and borders of words."""
