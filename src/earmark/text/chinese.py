"""Chinese in one script."""

import re
from functools import cache
from typing import Any

from earmark.core.words import HAN

_HAN = re.compile(f"[{HAN}]")
_WIDE = str.maketrans(",?!:;.", "，？！：；。")


@cache
def _converter(conversion: str) -> Any:
    from opencc import OpenCC

    return OpenCC(conversion)


def simplified(text: str) -> str:
    return str(_converter("t2s").convert(text)) if _HAN.search(text) else text


def wants_traditional(language: str) -> bool:
    return bool(re.search(r"(?i)traditional|[-_](hant|tw|hk|mo)\b", language))


def in_script(words: list[str], traditional: bool) -> list[str]:
    """Converted as running text, since the right character can depend on its neighbours."""
    text = simplified("".join(words))
    characters = iter(_converter("s2tw").convert(text) if traditional else text)
    converted = ["".join(next(characters, "") for _ in word) for word in words]
    return [word.translate(_WIDE) if _HAN.match(word) else word for word in converted]
