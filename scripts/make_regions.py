"""Write data/regions.json.gz: countries, provinces and natural features, in many languages.

python scripts/make_regions.py FOLDER

FOLDER holds Natural Earth 5's 10m shapefiles under cultural/ and physical/. The names of countries
in further languages are Unicode CLDR's. Needs the packages pyshp and babel.
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import shapefile
from babel import Locale, localedata

from earmark.incidents.atlas import REGIONS
from earmark.text.languages import NAMES

# What people say, and neither source lists.
ALSO = {
    "US": "America|Америка|Соединённые Штаты|Штаты|Amerika|ABD|EEUU|EE. UU.",
    "GB": "Britain|Great Britain|Британия|Britanya",
    "CD": "DRC|DR Congo|Congo|RDC",
    "AE": "UAE|ОАЭ",
    "NL": "Holland|Голландия",
    "MM": "Burma|Бирма",
    "NZ": "NZ",
}
NOT_NAMES = {"name_len", "name_sort", "name_abb"}
LOCALES = [Locale.parse(code) for code in [*NAMES, "ug", "ti", "om"] if localedata.exists(code)]


def read(name):
    for item in shapefile.Reader(Path(sys.argv[1], name)).iterShapeRecords():
        fields = item.record.as_dict().items()
        row = {k.lower(): v.strip("\0 ") if isinstance(v, str) else v for k, v in fields}
        if row["name"] and item.shape.points:
            yield row, item.shape.points


def names(row):
    keys = [key for key in row if key.startswith("name") and key not in NOT_NAMES]
    keys += ["gn_name", "formal_en"]
    return [name.strip() for key in keys for name in (row.get(key) or "").split("|")]


def entry(kind, country, centre, points, spellings, size=0):
    longitudes, latitudes = zip(*points, strict=True)
    box = min(latitudes), min(longitudes), max(latitudes), max(longitudes)
    spellings = list(filter(None, dict.fromkeys(spellings)))
    rounded = [round(degrees, 2) for degrees in (*centre, *box)]
    return [kind, country if country.isalpha() else "", *rounded, int(size), spellings]


def middle(points):
    return fmean(y for _, y in points), fmean(x for x, _ in points)


def entries():
    for row, points in read("cultural/ne_10m_admin_0_countries"):
        code, spellings = row["iso_a2_eh"], [row["name_en"], *names(row)]
        # Outlying islands and bases carry their country's code.
        is_own = row["iso_a2"] == code or row["pop_est"] > 1e6
        if is_own:
            spellings += [locale.territories.get(code) for locale in LOCALES]
            spellings += ALSO.get(code, "").split("|") + ["USA", "US"] * (code == "US")
            spellings += ["UK"] * (code == "GB")
        centre = row["label_y"], row["label_x"]
        kind = "country" if is_own and code.isalpha() else "area"
        yield entry(kind, code, centre, points, spellings, row["pop_est"])
    groups = defaultdict(list)
    for row, points in read("cultural/ne_10m_admin_1_states_provinces_lakes"):
        centre = row["latitude"], row["longitude"]
        yield entry("province", row["iso_a2"], centre, points, names(row))
        if row["geonunit"] not in (row["admin"], ""):
            groups[row["iso_a2"], row["geonunit"]] += points
        # In these countries the source's provinces are one level below those that people name.
        if row["iso_a2"] in ("IT", "FR", "ES") and row["region"]:
            groups[row["iso_a2"], row["region"]] += points
    for (country, name), points in groups.items():
        yield entry("province", country, middle(points), points, [name])
    for name in ("geography_regions_polys", "geography_marine_polys", "lakes"):
        for row, points in read(f"physical/ne_10m_{name}"):
            longitudes = [x for x, _ in points]
            if max(longitudes) - min(longitudes) > 300 and "Antarc" not in row["name"]:
                points = [(x % 360, y) for x, y in points]
            latitude, longitude = middle(points)
            centre = latitude, (longitude + 180) % 360 - 180
            shown = row["name"].title() if row["name"].isupper() else row["name"]
            size = 10 ** (7.5 - row["scalerank"] / 2.5)
            yield entry("area", "", centre, points, [shown, *names(row)], size)


REGIONS.write_bytes(gzip.compress(json.dumps([*entries()], ensure_ascii=False).encode(), mtime=0))
