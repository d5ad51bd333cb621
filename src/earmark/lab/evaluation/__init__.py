"""Measuring Earmark against labelled data."""
