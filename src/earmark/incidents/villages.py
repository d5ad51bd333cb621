"""The user's own places: a table of names, with coordinates where they are known."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from earmark.errors import InputError
from earmark.formats.files import read_text, user_path
from earmark.formats.tables import DOCUMENTS, cell, table_rows
from earmark.names.lists import NAME_HEADINGS, read_names
from earmark.text.terms import terms

# In order of preference.
_HEADINGS = {
    "name": [
        *"village settlement locality place town city camp site location".split(),
        *sorted(NAME_HEADINGS),
    ],
    "latitude": "latitude lat latitud breite широта 纬度 enlem y".split(),
    "longitude": "longitude lon long lng longitud lange долгота 经度 boylam x".split(),
    "also": "also aliases alias alternatenames alternate other".split(),
}
_ANGLE = re.compile(
    r"([NSEW+-]?)\s*(\d+(?:\.\d*)?)(?:\s*[°º]\s*(?:([\d.]+)\s*['′’]\s*(?:([\d.]+)\s*[\"″”']*)?)?)?"
    r"\s*([NSEW]?)"
)


class Village(NamedTuple):
    name: str
    coordinates: tuple[float, float] | None = None
    also: tuple[str, ...] = ()


Villages = Iterable[str | tuple[str, float, float] | Village] | str | os.PathLike[str] | None


def as_villages(villages: Villages) -> list[Village]:
    """From names, from (name, latitude, longitude), or from the path of a table."""
    if isinstance(villages, str | os.PathLike):
        return read_villages(user_path(villages))
    found = []
    for entry in villages or ():
        if isinstance(entry, str | Village):
            found.append(Village(entry) if isinstance(entry, str) else entry)
        elif len(entry) == 3:
            found.append(Village(entry[0], _point(*map(str, entry))))
        else:
            raise InputError(f"{entry!r} is not a place. Give (name, latitude, longitude).")
    return found


def read_villages(path: Path) -> list[Village]:
    if path.suffix.lower() in DOCUMENTS:
        raise InputError(f"Cannot read places from a {path.suffix} file. Save it as CSV.")
    rows = table_rows(read_text(path), path)
    for number, row in enumerate(rows[:5]):
        columns = {role: _column(row, headings) for role, headings in _HEADINGS.items()}
        if None not in (columns["latitude"], columns["longitude"]):
            if columns["name"] is None:
                raise InputError(f'Cannot tell which column of {path} has names. Head it "name".')
            if found := list(_listed(rows[number + 1 :], *columns.values())):
                return found
            raise InputError(f"{path} has no places. Put one on each line.")
    if any(re.search(r"\d[.,]\d", own) for row in rows for own in row):
        raise InputError(
            f"Cannot tell which columns of {path} hold the coordinates. "
            "Head them name, latitude and longitude."
        )
    return [Village(name.written) for name in read_names(path)]


def _column(row: list[str], headings: list[str]) -> int | None:
    """ "Village name" is a better heading than "Village code", and "GPS lat" will do."""
    cells = [{*terms(own), "".join(terms(own))} for own in row]
    fitting = [
        (not set(terms(row[at])) <= {heading, "name"}, rank, at)
        for rank, heading in enumerate(headings)
        for at, words in enumerate(cells)
        if heading in words and words.isdisjoint(("code", "id", "type"))
    ]
    return min(fitting)[2] if fitting else None


def _listed(rows: list[list[str]], *columns: int | None) -> Iterator[Village]:
    for row in rows:
        name, latitude, longitude, also = (" ".join(cell(row, at).split()) for at in columns)
        if terms(name):
            point = _point(name, latitude, longitude) if latitude or longitude else None
            yield Village(name, point, tuple(filter(terms, re.split(r"\s*[,;|]\s*", also))))


def _point(name: str, latitude: str, longitude: str) -> tuple[float, float]:
    point = _degrees(latitude), _degrees(longitude)
    if not (abs(point[0]) <= 90 and abs(point[1]) <= 180):
        raise InputError(
            f"{name} is at {latitude!r}, {longitude!r}, which is no latitude and longitude. "
            "Write them in degrees, as -19.83 and 34.85."
        )
    return point


def _degrees(text: str) -> float:
    if not (angle := _ANGLE.fullmatch(text.upper().replace(",", ".").replace("−", "-"))):
        return math.nan
    before, *parts, after = angle.groups()
    size = sum(float(part or 0) / 60**number for number, part in enumerate(parts))
    return round(-size if {before, after} & set("-SW") else size, 6)
