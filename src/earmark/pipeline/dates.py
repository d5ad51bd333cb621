"""The day on which a recording was made, from its name or its tags."""

import datetime
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

_YEAR = r"((?:19|20)\d\d)"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH_NAME = (
    "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
TAGS = ("com.apple.quicktime.creationdate", "origination_date", "date", "creation_time")
# What devices write when their clock was never set.
UNSET = {datetime.date(year, 1, 1) for year in (1904, 1970, 1980, 2000)}


def recording_date(name: str, tags: Mapping[str, str]) -> datetime.date | None:
    """The name comes first: a tag often dates the conversion, not the recording."""
    for text in (name, *(tags.get(tag, "") for tag in TAGS)):
        for year, month, day in _spellings(text.lower()):
            with suppress(ValueError):
                if (date := datetime.date(year, month, day)) not in UNSET:
                    return date
    return None


def _spellings(text: str) -> Iterator[tuple[int, int, int]]:
    for year, _, month, day in re.findall(rf"(?<!\d){_YEAR}([-_.: /])(\d\d?)\2(\d\d?)(?!\d)", text):
        yield int(year), int(month), int(day)
    for year, month, day in re.findall(
        rf"(?<!\d){_YEAR}(\d\d)(\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)", text
    ):
        yield int(year), int(month), int(day)
    for day, month, year in re.findall(rf"(?<!\d){_DAY}[-_. ]*{_MONTH_NAME}[-_., ]*{_YEAR}", text):
        yield int(year), _MONTHS.index(month[:3]) + 1, int(day)
    for month, day, year in re.findall(
        rf"(?<![a-z]){_MONTH_NAME}[-_. ]*{_DAY}[-_., ]+{_YEAR}", text
    ):
        yield int(year), _MONTHS.index(month[:3]) + 1, int(day)
    for one, _, other, year in re.findall(rf"(?<!\d)(\d\d?)([-_./])(\d\d?)\2{_YEAR}(?!\d)", text):
        # 01-02-2024 is January in some countries and February in others, so it gives no date.
        low, high = sorted((int(one), int(other)))
        if high > 12 or low == high:
            yield int(year), low, high
    # Handheld recorders write 240331_0915.
    for year, month, day in re.findall(r"^([0-4]\d)(\d\d)(\d\d)[-_]\d{3,6}(?!\d)", text):
        yield 2000 + int(year), int(month), int(day)
