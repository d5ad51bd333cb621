"""Evaluation, ablations and the training of shipped parts."""
