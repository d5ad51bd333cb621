"""A place's other names: Bombay for Mumbai. Only those that can hardly mean anything else."""

from collections.abc import Callable

from rapidfuzz.fuzz import ratio

from earmark.places import atlas
from earmark.places.atlas import Atlas, Entry, Place, key_of
from earmark.text.everyday import is_everyday
from earmark.text.sounds import romanised

# A town's other names include nicknames and those of ancient forerunners, so they count for less.
OTHER_NAME = 0.05
# The weight of all else that a name of six letters may be, such as a person's. Longer is rarer.
ELSE, RARER_BY_LETTER = 1500.0, 0.7
SURE = 0.8
SHORTEST, LEAST_LIKENESS = 4, 40
SIDES = ("north", "south", "east", "west", "central", "northern", "new")


def other_names(name: str, is_used: Callable[[str], bool] = bool) -> list[str]:
    """As keys. `is_used` spares the work of checking those that are not in the text."""
    key = key_of(name)
    if " " not in key and is_everyday(key):
        return []
    world = atlas.load()
    if not (places := _meant(world, key)):
        return []
    others = {other for place in places for other in world.keys_of(place, key)} - {key}
    return sorted(
        other
        for other in filter(is_used, others)
        if set(_meant(world, other)) & set(places) and not _ends_a_name(world, other)
    )


def _ends_a_name(world: Atlas, key: str) -> bool:
    """As "America" does: counted for the United States, it would bring in South America."""
    longer = [f"{side} {key}" for side in SIDES]
    return bool(world.entries(f"key IN (?{', ?' * (len(SIDES) - 1)}) AND kind != 'town'", *longer))


def _meant(world: Atlas, key: str) -> list[Place]:
    """The place, with the province that is named after it; or none if there is doubt."""
    entries = list(filter(_is_distinctive, world.entries("key = ?", key)))
    weights = {e.place: e.place.size * (1 if e.is_main else OTHER_NAME) for e in entries}
    if not weights:
        return []
    best = max(weights, key=weights.__getitem__)
    same = [place for place in weights if place == best or place.holds(best) or best.holds(place)]
    rivals = sum(weights.values()) + ELSE * RARER_BY_LETTER ** (len(romanised(key)) - 6)
    if sum(weights[place] for place in same) < SURE * rivals:
        return []
    # Mexico is not Mexico City, though both answer to it.
    return [best] if best.kind == "country" else [p for p in same if p.kind != "country"]


def _is_distinctive(entry: Entry) -> bool:
    key = entry.key
    if entry.is_main:
        return len(key) > 2 and (" " in key or not is_everyday(key))
    # Two Chinese characters are often a common word too, unless they spell the name's sound.
    is_alike = ratio(entry.latin, romanised(key_of(entry.place.name))) >= LEAST_LIKENESS
    is_long = len(key) >= SHORTEST or (not key.isascii() and " " in key and is_alike)
    return is_long and not is_everyday(key)
