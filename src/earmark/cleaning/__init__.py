"""Removing fillers, repetitions and false starts."""
