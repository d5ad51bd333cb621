"""The web page and the HTTP API: thin callers of `Archive`."""
