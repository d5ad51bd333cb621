"""Training Earmark's own parts. Nothing else imports PyTorch."""
