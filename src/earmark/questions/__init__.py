"""From text to answers. Nothing here knows of storage."""
