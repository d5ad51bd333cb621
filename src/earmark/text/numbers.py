"""English numbers as they are said, so that "1952" meets "nineteen fifty two"."""

import re
from functools import lru_cache

from unicode_rbnf import RbnfEngine

_SPELLER = RbnfEngine.for_language("en")
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
_SCALE = rf"(?i:[ -](?:{'|'.join(_SCALES.values())})|[kmb]|[mbt]n)\b"
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_DIGITS = r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.([0-9]+))?"
_AMOUNT = re.compile(rf"([$£€]){_DIGITS}({_SCALE})?")
_NUMBER = re.compile(rf"{_DIGITS}(?:(st|nd|rd|th|['’]?s)\b|\s?(%))?")
# A longer number is an account's or a telephone's, and is read digit by digit.
MOST_DIGITS = 12


@lru_cache(maxsize=20_000)
def spelled(number: int, kind: str = "numbering") -> str:
    return _SPELLER.format_number(number, ruleset_names=[f"spellout-{kind}"]).text.replace("-", " ")


def _plural(words: str) -> str:
    return re.sub("y$", "ie", words) + "s"


NUMBER_WORDS = frozenset(
    words.split()[-1]
    for number in (*range(20), *range(20, 101, 10), 10**3, 10**6, 10**9)
    for words in (spelled(number), spelled(number, "ordinal"), _plural(spelled(number)))
)


def spoken(text: str) -> str:
    return _NUMBER.sub(_say_number, _AMOUNT.sub(_say_amount, text))


def with_amounts_joined(text: str) -> str:
    """Of the same length, with "$5 million" as one word, since it is said in another order."""
    return _AMOUNT.sub(lambda amount: amount[0].replace(" ", "-"), text)


def _say(digits: str, decimals: str = "", kind: str = "numbering") -> str:
    digits = digits.replace(",", "")
    is_code = len(digits) > MOST_DIGITS or digits.startswith("0")
    whole = _one_by_one(digits) if is_code else spelled(int(digits), kind)
    return f"{whole} point {_one_by_one(decimals)}" if decimals else whole


def _one_by_one(digits: str) -> str:
    return " ".join(spelled(int(digit)) for digit in digits)


def _say_amount(match: re.Match[str]) -> str:
    sign, digits, decimals, scale = match.groups("")
    if scale:
        scale = _SCALES[scale.strip(" -")[0].lower()]
        return f" {_say(digits, decimals)} {scale} {_CURRENCIES[sign]}s "
    cents, decimals = (int(decimals), "") if len(decimals) == 2 else (0, decimals)
    unit = _CURRENCIES[sign] + "s" * (digits != "1" or bool(decimals))
    return f" {_say(digits, decimals)} {unit} {spelled(cents) if cents else ''} "


def _say_number(match: re.Match[str]) -> str:
    digits, decimals, ending, percent = match.groups("")
    is_year = len(digits) == 4 and 1100 <= int(digits) < 2100 and not (decimals or percent)
    is_ordinal = ending in ("st", "nd", "rd", "th")
    words = _say(digits, decimals, "ordinal" if is_ordinal else "numbering" + "-year" * is_year)
    return f" {_plural(words) if ending.endswith('s') else words} {percent and 'percent'} "
