"""The place names that are listened for in a region's recordings."""

from earmark.formats.name_lists import Name
from earmark.places import atlas
from earmark.places.gazetteer import Regions, as_regions, region_named
from earmark.text.everyday import sounds_everyday

# A longer list favours each of its names less.
MOST_PLACES, SHORTEST_NAME = 400, 4


def regional_names(region: Regions) -> list[Name]:
    """The largest towns and provinces, as GeoNames spells them and in the region's own script."""
    names: list[str] = []
    world, regions = atlas.load(), as_regions(region)
    for area in map(region_named, regions):
        places = [p for p in world.places_in(area) if p.kind in ("town", "province")]
        for place in places[: MOST_PLACES // len(regions)]:
            if len(place.name) >= SHORTEST_NAME and not sounds_everyday(place.name):
                names.append(place.name)
            names += world.local_names(place)
    return [Name(name) for name in dict.fromkeys(names)]
