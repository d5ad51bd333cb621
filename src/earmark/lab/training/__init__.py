"""Training Earmark's own parts."""
