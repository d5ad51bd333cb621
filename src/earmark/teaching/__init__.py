"""Training a recogniser for a new language on a speaker's recordings."""
