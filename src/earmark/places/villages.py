"""The user's own places: a table of names, with coordinates where they are known."""

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.core.files import read_text, refuse_document, user_path
from earmark.formats.name_lists import read_names
from earmark.formats.tables import cell, column_headed, table_rows
from earmark.text.terms import terms

# In order of preference.
_HEADINGS = {
    "name": "village settlement sett community camp site name nom nombre название 名称 locality "
    "place town city location".split(),
    "latitude": "latitude lat latitud breite широта 纬度 enlem y".split(),
    "longitude": "longitude lon lng long longitud lange долгота 经度 boylam x".split(),
    "also": "also aliases alias alternatenames othernames".split(),
}
# "Village name" and "GPS lat" will do as headings, but not "District name" or "Long term need".
_BESIDE = {
    *"name names known as gps dd deg degrees decimal wgs84 point coord n s e w geo loc".split()
}
_PLAIN = str.maketrans(",−－．", ".--.")
_UNKNOWN = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
_ANGLE = re.compile(
    r"([NSEW+-]?)\s*(\d+(?:\.\d*)?)(?:\s*[°º]\s*"
    r"(?:(\d+\.?\d*)\s*['′’]\s*(?:(\d+\.?\d*)\s*[\"″”']*)?)?)?"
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
    refuse_document(path, "places", "CSV")
    rows = table_rows(read_text(path), path)
    tables = [
        (number, {role: column_headed(row, own, _BESIDE) for role, own in _HEADINGS.items()})
        for number, row in enumerate(rows[:5])
    ]
    for number, columns in tables:
        if None not in (columns["latitude"], columns["longitude"]):
            if columns["name"] is None:
                raise InputError(f'Cannot tell which column of {path} has names. Head it "name".')
            return _listed(path, rows[number], rows[number + 1 :], *columns.values())
    if any(re.search(r"\d[.,]\d", own) for row in rows for own in row):
        raise InputError(
            f"Cannot tell which columns of {path} hold the coordinates. "
            "Head them name, latitude and longitude."
        )
    for number, columns in tables[:2]:
        if columns["name"] is not None:
            return _listed(path, rows[number], rows[number + 1 :], *columns.values())
    return [Village(name.written) for name in read_names(path)]


def _listed(
    path: Path, heading: list[str], rows: list[list[str]], *columns: int | None
) -> list[Village]:
    found = []
    # "Latitude (S)" gives the side for all its rows.
    sides = ["".join({"s", "w"} & set(terms(cell(heading, at)))) for at in columns[1:3]]
    for row in rows:
        name, *point, also = (" ".join(cell(row, at).split()) for at in columns)
        if any(map(str.strip, row[len(heading) :])):
            raise InputError(
                f"{name} has more cells than {path} has headings. Write decimals with a point."
            )
        # Relief agencies put a row of #tags under the headings, and spreadsheets one of sums below.
        if terms(name) and not name.startswith("#") and name.lower() != "total":
            is_known = not _UNKNOWN.issuperset(map(str.lower, point))
            sided = (
                own + side * own[-1:].isdigit() for own, side in zip(point, sides, strict=True)
            )
            others = tuple(filter(terms, re.split(r"\s*[,;|]\s*", also)))
            found.append(Village(name, _point(name, *sided) if is_known else None, others))
    if not found:
        raise InputError(f"{path} has no places. Put one on each line.")
    return found


def _point(name: str, latitude: str, longitude: str) -> tuple[float, float] | None:
    """Exports write 0, 0 for a place with no position."""
    point = _degrees(latitude, "NS"), _degrees(longitude, "EW")
    if not (abs(point[0]) <= 90 and abs(point[1]) <= 180):
        raise InputError(
            f"{name} is at {latitude!r}, {longitude!r}, which is no latitude and longitude. "
            "Write them in degrees, as -19.83 and 34.85."
        )
    return point if any(point) else None


def _degrees(text: str, sides: str) -> float:
    if not (angle := _ANGLE.fullmatch(text.upper().translate(_PLAIN))):
        return math.nan
    before, *parts, after = angle.groups()
    if not {before, after} <= {"", "+", "-", *sides}:
        return math.nan
    size = sum(float(part or 0) / 60**number for number, part in enumerate(parts))
    return round(-size if {before, after} & set("-SW") else size, 6)
