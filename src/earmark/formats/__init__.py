"""Transcript files: reading and writing them."""

import re

# In the order of how much they tell, which decides between several of one recording.
FORMATS = ("json", "vtt", "srt", "txt")
WRITTEN_FORMATS = (*FORMATS, "csv", "ctm", "textgrid", "eaf", "docx", "rttm")
NOT_UNDERSTOOD = "[not understood]"
ENGLISH_MARK = "[en] "


def format_named(name: str) -> str:
    return {"elan": "eaf"}.get(name.lower(), name.lower())


def extension(format: str) -> str:
    return ".TextGrid" if format == "textgrid" else f".{format}"


def printable(text: str) -> str:
    """On one line, with a space for each character that XML has no way to write."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
