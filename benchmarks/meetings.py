"""Search within each QMSum meeting, against plain BM25 over the same passages."""

import argparse
import json
import re
import sqlite3
import tempfile
from pathlib import Path
from statistics import fmean

import earmark
from earmark.search.passages import passages
from earmark.search.queries import merged
from earmark.search.ranking import Ranked
from earmark.text.excerpt import Excerpt
from earmark.text.terms import terms

TOP = 5


def write_meeting(meeting, path):
    """Turn n lasts from second n to the next, so that a hit's times name its turns."""
    segments = [
        {"start": n, "end": n + 0.9, "speaker": turn["speaker"], "text": text}
        for n, turn in enumerate(meeting["turns"])
        if terms(text := re.sub(r"\{\w+\}", "", turn["content"]))
    ]
    path.write_text(json.dumps({"language": "en", "segments": segments}), encoding="utf-8")


def bm25(transcript):
    """SQLite's BM25 with Porter stems. Its passages are merged into hits as Earmark's are."""
    excerpt, ranges = Excerpt(transcript), list(passages(transcript.words))
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5 (text, tokenize = 'porter unicode61')")
    database.executemany("INSERT INTO t VALUES (?)", ([excerpt.text(*r)] for r in ranges))

    def search(query):
        wanted = " OR ".join(f'"{term}"' for term in terms(query))
        rows = database.execute("SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank", [wanted])
        found = merged((Ranked(0, *ranges[row - 1], 0) for (row,) in rows), TOP)
        return [excerpt.times(hit.first, hit.last) for hit in found]

    return search


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    meetings = list(map(json.loads, parser.parse_args().file.read_text("utf-8").splitlines()))
    found = {"Earmark": [], "BM25": []}
    for meeting in meetings:
        with tempfile.TemporaryDirectory() as scratch, earmark.Archive(scratch) as archive:
            write_meeting(meeting, Path(scratch, "meeting.json"))
            plain = bm25(archive.transcript(archive.add(scratch).recordings[0]))
            for entry in meeting["questions"]:
                ours = [(hit.start, hit.end) for hit in archive.search(entry["question"], top=TOP)]
                for name, hits in (("Earmark", ours), ("BM25", plain(entry["question"]))):
                    found[name].append(
                        any(
                            a < last + 1 and first <= b
                            for a, b in hits
                            for first, last in entry["turns"]
                        )
                    )
    for name, results in found.items():
        print(f"{name}: {fmean(results):.1%} of {len(results)} have a right turn in the top {TOP}")


if __name__ == "__main__":
    main()
