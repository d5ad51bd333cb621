"""Score the cleaner at several settings of the two chances in cleaning/guards.py.

The setting in use has the best mean score among those that cut nothing from the fluent files.
"""

import argparse
from functools import cache
from itertools import product
from pathlib import Path

from earmark.cleaning import guards, labeller
from earmark.lab.evaluation.cleaner import cuts_by, measure, read_test

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--ignore", nargs="+", default=(), help="phrases not scored in AMI")
    parser.add_argument("--likely", nargs="+", type=float, default=(0.3, 0.4, 0.5))
    parser.add_argument("--sure", nargs="+", type=float, default=(0.6, 0.7, 0.8))
    options = parser.parse_args()
    tests, chances = {path: read_test(path) for path in options.files}, cache(labeller.load())

    def cut(text):
        return cuts_by(lambda words: guards.guarded(words, chances(tuple(words))), text)

    print("likely", "sure", *(path.stem for path in tests))
    for guards.LIKELY, guards.SURE in product(options.likely, options.sure):
        rows = (measure(e, cut, options.ignore * ("ami" in p.name)) for p, e in tests.items())
        scores = (row["exact"] or row["f1"] or row["characters_cut"] for row in rows)
        print(guards.LIKELY, guards.SURE, *scores, flush=True)
