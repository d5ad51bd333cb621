"""Where a line may break in Chinese and Japanese, which have no spaces to show it."""

import re
from functools import cache
from itertools import accumulate

import budoux

from earmark.core.words import HAN, KANA
from earmark.text.chinese import simplified

_HAN_OR_KANA = re.compile(f"[{HAN}{KANA}]")
_PARSERS = {
    "ja": cache(budoux.load_default_japanese_parser),
    "zh-Hans": cache(budoux.load_default_simplified_chinese_parser),
    "zh-Hant": cache(budoux.load_default_traditional_chinese_parser),
}


def inside_phrases(text: str, language: str | None) -> set[int]:
    """The characters before which a break would split a word, or part it from its particles."""
    if not _HAN_OR_KANA.search(text):
        return set()
    if language == "ja" or re.search(f"[{KANA}]", text):
        script = "ja"
    else:
        script = "zh-Hans" if simplified(text) == text else "zh-Hant"
    borders = set(accumulate(map(len, _PARSERS[script]().parse(text))))
    return {at for at in range(1, len(text)) if text[at - 1] not in " 、。，？！"} - borders
