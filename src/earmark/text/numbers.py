"""English numbers as they are said, so that "1952" meets "nineteen fifty two"."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_POWERS = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_CARDINALS = [*_SMALL, *_TENS, *(name for _, name in _POWERS)]
_NUMBER = re.compile(
    r"([$£€]?)([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.([0-9]+))?(?:(st|nd|rd|th|['’]?s)\b|\s?(%))?"
)
_UNITS = {"$": "dollars", "£": "pounds", "€": "euros", "%": "percent"}


def _ordinal(word: str) -> str:
    return _ORDINALS.get(word, re.sub("y$", "ie", word) + "th")


def _plural(word: str) -> str:
    return re.sub("y$", "ie", word) + "s"


NUMBER_WORDS = frozenset(form for w in _CARDINALS for form in (w, _ordinal(w), _plural(w)))


def spoken(text: str) -> str:
    return _NUMBER.sub(_say, text)


def _say(match: re.Match[str]) -> str:
    currency, digits, decimals, ending, percent = match.groups("")
    if len(digits) > 12 or (digits.startswith("0") and len(digits) > 1):
        words = _one_by_one(digits.replace(",", ""))
    elif len(digits) == 4 and not currency and 1100 <= int(digits) < 2100 and digits[:3] != "200":
        words = _year(int(digits))
    else:
        words = _cardinal(int(digits.replace(",", "")))
    if decimals:
        words += ["point", *_one_by_one(decimals)]
    if ending:
        words[-1] = (_plural if ending.endswith("s") else _ordinal)(words[-1])
    return f" {' '.join(words)} {_UNITS.get(currency or percent, '')} "


def _one_by_one(digits: str) -> list[str]:
    return [_SMALL[int(digit)] for digit in digits]


def _year(year: int) -> list[str]:
    century, rest = divmod(year, 100)
    return _cardinal(century) + (["oh"] * (rest < 10) + _cardinal(rest) if rest else ["hundred"])


def _cardinal(number: int) -> list[str]:
    for size, name in _POWERS:
        if number >= size:
            many, rest = divmod(number, size)
            return [*_cardinal(many), name, *(_cardinal(rest) if rest else ())]
    if number < 20:
        return [_SMALL[number]]
    return [_TENS[number // 10 - 2], *(_cardinal(number % 10) if number % 10 else ())]
