"""English for speech in other languages."""
