"""Transcript files: reading and writing them."""

# In the order of how much they tell, which decides between several of one recording.
FORMATS = ("json", "vtt", "srt", "txt")
WRITTEN_FORMATS = (*FORMATS, "csv", "ctm", "textgrid", "eaf", "docx", "rttm")
NOT_UNDERSTOOD = "[not understood]"
ENGLISH_MARK = "[en] "


def format_named(name: str) -> str:
    return {"elan": "eaf"}.get(name.lower(), name.lower())


def extension(format: str) -> str:
    return ".TextGrid" if format == "textgrid" else f".{format}"
