"""When a recording was made, from its name or its tags."""

import datetime
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from earmark.core.dates import Moment

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH_NAME = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
TAGS = ("com.apple.quicktime.creationdate", "origination_date", "date", "creation_time")
# What devices write when their clock was never set.
UNSET = {datetime.date(year, 1, 1) for year in (1904, 1970, 1980, 2000)}
# What may follow a date: 0915, 091500, 09-15-00, 09h15, or "at 9.15.00 PM".
_TIME = re.compile(
    r"(?:[-_., t]|at)*(\d\d|\d(?=[.:h]))([-_.:h ]?)(\d\d)(?:[-_.:m ]?(\d\d))?(?!\d)\s?([ap]m\b)?"
)
_SPELLINGS = [
    rf"(?<!\d){_YEAR}(?P<gap>[-_.: /])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)(?!\d)",
    rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{{4}}|\d{{6}})?(?!\d))",
    rf"(?<!\d){_DAY}[-_. ]*{_MONTH_NAME}[-_., ]*{_YEAR}",
    rf"(?<![a-z]){_MONTH_NAME}[-_. ]*{_DAY}[-_., ]+{_YEAR}",
    rf"(?<!\d)(?P<one>[0-3]?\d)(?P<gap>[-_./])(?P<other>[0-3]?\d)(?P=gap){_YEAR}(?!\d)",
    # Handheld recorders write 240331_0915.
    r"^(?P<year>[0-4]\d)(?P<month>\d\d)(?P<day>\d\d)(?=[-_]\d{3,6}(?!\d))",
]


def recording_moment(name: str, tags: Mapping[str, str]) -> Moment | None:
    """The name comes first: a tag often dates the conversion, not the recording."""
    for text in map(str.lower, (name, *(tags.get(tag, "") for tag in TAGS))):
        reached = 0
        found = (match for spelling in _SPELLINGS for match in re.finditer(spelling, text))
        # The year of 25-03-2024-10-15 does not begin a second date.
        for match in sorted(found, key=lambda match: match.start()):
            if match.start() >= reached and (dates := set(_readings(match.groupdict()))):
                reached = match.end()
                # 01-02-2024 is January in some countries and February in others.
                if len(dates) == 1 and dates.isdisjoint(UNSET):
                    return Moment(dates.pop(), _time(text[reached:]))
    return None


def _readings(parts: Mapping[str, str]) -> Iterator[datetime.date]:
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if "one" in parts:
        orders = [(parts["one"], parts["other"]), (parts["other"], parts["one"])]
    else:
        orders = [(parts["month"], parts["day"])]
    for month, day in orders:
        number = int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1
        with suppress(ValueError):
            yield datetime.date(year, number, int(day))


def _time(text: str) -> datetime.time | None:
    """A tag in UTC does not say what the clock showed, and 0001 is more often a count."""
    if not (match := _TIME.match(text)) or re.match(r"(\.\d+)?z", text[match.end() :]):
        return None
    hour, gap, minute, second, half = match.groups()
    if hour == "00" != minute and not gap and not second:
        return None
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    with suppress(ValueError):
        return datetime.time(hours, int(minute), int(second or 0))
    return None
