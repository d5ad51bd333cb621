"""Removing fillers, repetitions and false starts from English and Mandarin."""
