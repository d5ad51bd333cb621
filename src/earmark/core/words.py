"""Where words begin and end, in scripts with and without spaces."""

import re
from collections.abc import Iterable
from unicodedata import east_asian_width

# Scripts that are written without spaces between words.
HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30fa\u30fc-\u30ff\uff66-\uff9f"
THAI_TO_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
UNSPACED = HAN + KANA + THAI_TO_KHMER
_WIDE_MARKS = "\u3001-\u3003\u3008-\u301f\u30fb\uff01-\uff0f\uff1a-\uff1f"
_TIGHT = re.compile(f"[{HAN}{KANA}{_WIDE_MARKS}]")
_WORD = re.compile(rf"[^\w\s]*(?:[{HAN}{KANA}]|[^\s{HAN}{KANA}{_WIDE_MARKS}]+)[^\w\s「『（《“]*|\S")


def split(text: str) -> list[re.Match[str]]:
    """Words with their punctuation. In Chinese and Japanese each character is one."""
    return list(_WORD.finditer(text))


def separator(before: str, after: str) -> str:
    return "" if _TIGHT.match(before[-1:]) or _TIGHT.match(after[:1]) else " "


def join(parts: Iterable[str]) -> str:
    """Words or sentences as running text."""
    pieces: list[str] = []
    for part in filter(None, parts):
        pieces += [separator(pieces[-1], part), part] if pieces else [part]
    return "".join(pieces)


def columns(text: str) -> int:
    """How wide the text is on screen, where Chinese characters and the like take two places."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)
