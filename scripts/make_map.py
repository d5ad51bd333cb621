"""Write web/static/world.json: the outlines and names of countries, for the incident map.

python scripts/make_map.py FOLDER

FOLDER holds Natural Earth 5's shapefiles under cultural/ and physical/. Needs the package pyshp.
Points are in hundredths of a degree, and after a ring's first, each is a step from the last.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapefile

MAP = Path(__file__).parent.parent / "src/earmark/web/static/world.json"


def rings(shape):
    for first, last in pairwise([*shape.parts, len(shape.points)]):
        points = np.rint(np.array(shape.points[first:last]) * 100).astype(int)
        steps = np.diff(points, axis=0, prepend=0)
        yield steps[steps.any(axis=1)].ravel().tolist()


root = Path(sys.argv[1])
countries = shapefile.Reader(root / "cultural/ne_50m_admin_0_countries_lakes").shapeRecords()
world = [
    {
        "name": entry.record["NAME"].strip("\0 "),
        "label": [round(entry.record[field], 2) for field in ("LABEL_X", "LABEL_Y")],
        "rings": list(rings(entry.shape)),
    }
    for entry in countries
]
MAP.write_text(json.dumps(world, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")
