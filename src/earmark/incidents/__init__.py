"""From a transcript to Situation Frames: what is happening, and where."""
