"""Seconds to add a transcript of ten hours, and to find its incidents and its names.

Its hours are drawn by `--seed` from articles, meetings, disaster news and messages. The models are
loaded beforehand.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from scale import hours, write_timed

import earmark


def tasks(archive, path):
    return {
        "add": lambda: archive.add(path).recordings,
        "incidents": archive.incidents,
        "names": archive.names,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    long = " ".join(random.Random(options.seed).sample(hours(options.data), 10))
    with tempfile.TemporaryDirectory() as work:
        # An archive in which incidents were looked for would find them while it adds.
        with earmark.Archive(Path(work, "first")) as archive:
            short = write_timed("Maria says that Beira has no water.", Path(work, "short.json"))
            for task in tasks(archive, short).values():
                task()
        with earmark.Archive(Path(work, "second")) as archive:
            for name, task in tasks(archive, write_timed(long, Path(work, "long.json"))).items():
                wall, processor = time.perf_counter(), time.process_time()
                found = len(task())
                wall, processor = time.perf_counter() - wall, time.process_time() - processor
                print(f"{name}: {wall:.1f} s, {processor:.1f} s of processor time, {found} found")
