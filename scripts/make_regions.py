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

from earmark.places.atlas import REGIONS
from earmark.text.languages import NAMES

# What people say, and neither source lists.
ALSO = {
    "US": "America|Америка|Соединённые Штаты|Штаты|Amerika|ABD|EEUU|EE. UU.",
    "GB": "Britain|Great Britain|Британия|Britanya",
    "CD": "DRC|DR Congo|Congo|RDC",
    "AE": "UAE|ОАЭ",
    "NL": "Holland|Голландия",
    "MM": "Burma|Бирма",
    "BA": "Bosnia|Босния|Bosna",
    "CF": "Centrafrique",
    "NZ": "NZ",
}
# Often in the news, and in neither source. The rough boxes are model-written.
AREAS = [
    ("SD", 9, 22, 20, 28, "Darfur|Darfour|Дарфур|دارفور|达尔富尔"),
    ("SD", 9.5, 27, 16.5, 32.5, "Kordofan|Кордофан|كردفان"),
    ("CD", 0.6, 27.5, 3.7, 31.3, "Ituri|Итури"),
    ("UA", 46.9, 36.5, 50.1, 40.2, "Donbas|Donbass|Донбасс|Донбас|顿巴斯"),
    ("AZ", 39.4, 46.3, 40.4, 47.2, "Nagorno-Karabakh|Karabakh|Нагорный Карабах|Карабах|Karabağ"),
    ("LB", 33.4, 35.6, 34.5, 36.6, "Bekaa|Beqaa|Bekaa Valley|Beqaa Valley|البقاع"),
    ("", 32.3, 73.4, 36, 78, "Kashmir|Кашмир|Keşmir|克什米尔|كشمير|کشمیر|कश्मीर"),
    ("", -12, 29, 15, 51, "East Africa|Eastern Africa|Восточная Африка|东非|Doğu Afrika"),
    ("", 4, -18, 22, 15, "West Africa|Western Africa|Западная Африка|西非|Batı Afrika"),
    ("", 20, -17, 37, 36, "North Africa|Northern Africa|Северная Африка|北非|Kuzey Afrika"),
    ("", -35, 11, -10, 41, "Southern Africa"),
    ("", 12, 26, 42, 63, "Middle East|Ближний Восток|中东|Orta Doğu|الشرق الأوسط"),
    ("", 35, 46, 55, 87, "Central Asia|Центральная Азия|中亚|Orta Asya"),
    ("", 5, 60, 38, 97, "South Asia|Южная Азия|南亚|Güney Asya"),
    ("", -11, 92, 28, 141, "Southeast Asia|South East Asia|Юго-Восточная Азия|东南亚"),
]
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


def entry(kind, country, centre, points, spellings, size=0, code=""):
    longitudes, latitudes = zip(*points, strict=True)
    box = min(latitudes), min(longitudes), max(latitudes), max(longitudes)
    spellings = list(filter(None, dict.fromkeys(spellings)))
    rounded = [round(degrees, 2) for degrees in (*centre, *box)]
    return [kind, country if country.isalpha() else "", *rounded, int(size), code, spellings]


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
        centre, code = (row["latitude"], row["longitude"]), row["gn_a1_code"][3:]
        yield entry("province", row["iso_a2"], centre, points, names(row), 0, code)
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
            spellings = [shown, *names(row)]
            if name == "lakes":
                # Without the word for lake, Van and Turkana are the town and the county.
                spellings = [own for own in spellings if " " in own or own[-1:] in ("湖", "호")]
            if spellings:
                yield entry("area", "", centre, points, spellings, size)
    for country, south, west, north, east, spellings in AREAS:
        corners = [(west, south), (east, north)]
        yield entry("area", country, middle(corners), corners, spellings.split("|"), 2e7)


REGIONS.write_bytes(gzip.compress(json.dumps([*entries()], ensure_ascii=False).encode(), mtime=0))
