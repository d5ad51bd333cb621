"""Whether bulletins of current events are reported at their place, and others left alone."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.files import read_text
from earmark.core.transcript import Frame
from earmark.incidents.frames import find_incidents
from earmark.incidents.taxonomy import type_named
from earmark.places.atlas import key_of, kilometres

NEAR_KILOMETRES = 50


class Bulletin(NamedTuple):
    """Any of its `types` is right. Nothing is wrong at the places `elsewhere`."""

    text: str
    language: str
    kind: str
    types: frozenset[str]
    hazard: str | None
    place: str | None
    point: tuple[float, float] | None
    elsewhere: Sequence[str]
    country: str | None = None


def has_bulletins(path: Path) -> bool:
    return '"kind":' in read_text(path).partition("\n")[0]


def read_bulletins(path: Path) -> list[Bulletin]:
    try:
        return [_bulletin(json.loads(line)) for line in read_text(path).split("\n") if line.strip()]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a file of bulletins: {error!r}.") from error


def _bulletin(row: dict[str, Any]) -> Bulletin:
    point = None if row.get("latitude") is None else (row["latitude"], row["longitude"])
    types = frozenset(map(type_named, row["types"]))
    details = row.get("hazard"), row["place"], point, row.get("elsewhere", ()), row.get("country")
    return Bulletin(row["text"], row["language"], row["kind"], types, *details)


def _is_named(frame: Frame, name: str | None) -> bool:
    one, other = sorted((key_of(frame.place or ""), key_of(name or "")), key=len)
    return one in other if one else not other


def _is_near(frame: Frame, point: tuple[float, float] | None) -> bool:
    here = frame.coordinates
    return bool(here and point and kilometres(here, point) <= NEAR_KILOMETRES)


def is_at_place(frame: Frame, bulletin: Bulletin) -> bool:
    return _is_named(frame, bulletin.place) or _is_near(frame, bulletin.point)


def marks(bulletin: Bulletin, frames: Sequence[Frame]) -> dict[str, bool]:
    """A place is right by its name or its pin, unless a place that is `elsewhere` has a frame."""
    current = [frame for frame in frames if frame.status == "current"]
    if bulletin.kind != "current":
        found = {"others_raised": bool(current)}
        if bulletin.types:
            found["status"] = any(frame.status == bulletin.kind for frame in frames)
        return found
    typed = [frame for frame in current if frame.type in bulletin.types]
    right = [frame for frame in typed if is_at_place(frame, bulletin)]
    if any(_is_named(frame, name) for frame in current for name in bulletin.elsewhere):
        right = []
    return {
        "type": bool(typed),
        "type_and_place": bool(right),
        "and_pin": any(_is_near(frame, bulletin.point) for frame in right),
        "hazard": bulletin.hazard in ({frame.hazard for frame in current} - {None} or {None}),
    }


def scores(
    bulletins: Sequence[Bulletin], found: Sequence[Sequence[Frame]]
) -> Iterator[dict[str, object]]:
    """Shares, for all and for each language."""
    marked = defaultdict[str, list[dict[str, bool]]](list)
    for bulletin, frames in zip(bulletins, found, strict=True):
        for group in ("all", bulletin.language):
            marked[group].append(marks(bulletin, frames))
    for group, own in marked.items():
        row: dict[str, object] = {"language": group, "bulletins": len(own)}
        for name in ("type", "type_and_place", "and_pin", "hazard", "others_raised", "status"):
            values = [one[name] for one in own if name in one]
            row[name] = round(sum(values) / len(values), 3) if values else None
        yield row


def evaluate(bulletins: Sequence[Bulletin]) -> list[dict[str, object]]:
    """With default settings, so neither the language nor a region is given."""
    found = [find_incidents(own.text) for own in progress.each("Scoring", bulletins)]
    return list(scores(bulletins, found))
