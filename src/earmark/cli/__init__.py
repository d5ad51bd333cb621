"""The `earmark` command: thin callers of the public names."""
