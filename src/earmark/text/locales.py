"""How each language writes numbers and dates, from the Unicode CLDR."""

import re
from functools import cache
from typing import NamedTuple

from earmark.text.terms import terms

Terms = tuple[str, ...]


class Conventions(NamedTuple):
    """`in_dates` are the small words that join a day, a month and a year."""

    decimal_mark: str = "."
    groups_with_spaces: bool = False
    percent: frozenset[Terms] = frozenset()
    months: frozenset[Terms] = frozenset()
    weekdays: frozenset[Terms] = frozenset()
    in_dates: frozenset[str] = frozenset()


@cache
def conventions(language: str) -> Conventions:
    from babel import Locale, UnknownLocaleError, numbers, units

    try:
        locale = Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return Conventions()
    forms = ("format", "stand-alone")
    months = [name for form in forms for name in locale.months[form]["wide"].values()]
    numbered = [name for name in locale.months["format"]["abbreviated"].values() if name[0] <= "9"]
    weekdays = [name for form in forms for name in locale.days[form]["wide"].values()]
    percent = [units.format_unit(n, "concentr-percent", "long", locale=locale) for n in (1, 2, 5)]
    in_dates = terms(re.sub(r"\b[dMy]+\b", " ", locale.date_formats["long"].pattern, flags=re.A))
    if language == "en":
        percent, in_dates = [*percent, "per cent"], ["of", "the"]
    return Conventions(
        numbers.get_decimal_symbol(locale),
        numbers.get_group_symbol(locale).isspace(),
        _as_terms([re.sub(r"\d", "", name) for name in percent]),
        _as_terms([*months, *numbered]),
        _as_terms(weekdays),
        frozenset(in_dates),
    )


def _as_terms(names: list[str]) -> frozenset[Terms]:
    return frozenset(tuple(terms(name)) for name in names) - {()}
