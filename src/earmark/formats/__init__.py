"""Transcript files: reading and writing them."""

# In the order of how much they tell, which decides between several of one recording.
FORMATS = ("json", "vtt", "srt", "txt")
WRITTEN_FORMATS = (*FORMATS, "rttm")
NOT_UNDERSTOOD = "[not understood]"
ENGLISH_MARK = "[en] "
