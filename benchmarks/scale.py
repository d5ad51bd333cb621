"""Searching, asking, adding and removing in archives of 100 and 1,000 hours, kept in WORK.

Spoken SQuAD's paragraphs are in each once. The rest is 1.7 million words of articles, meetings,
news and messages, in recordings of an hour, repeated as often as it takes. To save time, the
vectors and terms of a repeat are remembered while the archive is built.

With --quick there are only a few different hours and paragraphs, and repeats are copied in the
database. That serves for times, but not for how often the right recording is found.
"""

import argparse
import json
import os
import random
import resource
import shutil
import tempfile
import time
from dataclasses import replace
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

import earmark
from earmark.archive.store import index, records
from earmark.formats.read import from_text
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation import qa
from earmark.models import vectors

WORDS_AN_HOUR = 9000
QUICK_HOURS, QUICK_PARAGRAPHS, QUICK_QUESTIONS = 10, 60, 45
MENTIONS = [
    "government",
    "the",
    '"of the"',
    '"United States"',
    "London",
    '"Nhamatanda" OR cholera',
    "(flood* OR earthquake) people -aid",
    '"twenty five"',
    "kind:amount",
]


def lines(path):
    return map(json.loads, path.read_text("utf-8").splitlines())


def hours(data):
    texts = [paragraph.text for paragraph in read_squad(data / "qa/squad-train.json")]
    texts += [turn["content"] for own in lines(data / "qa/meetings.jsonl") for turn in own["turns"]]
    texts += [" ".join(own["tokens"]) for own in lines(data / "verbose/ami-train.jsonl")]
    for name in ("messages-train", "places-train", "protest-news-train", "situations-dev"):
        texts += [own["text"] for own in lines(data / f"incidents/{name}.jsonl")]
    words = " ".join(texts).split()
    starts = list(range(0, len(words) - WORDS_AN_HOUR, WORDS_AN_HOUR))
    random.Random(0).shuffle(starts)
    return [" ".join(words[start : start + WORDS_AN_HOUR]) for start in starts]


def write_timed(text, path, number=0):
    """`number` shifts the times, so that a repeat is a new file."""
    segments, time, pace = [], number / 1000, 3600 / WORDS_AN_HOUR
    for segment in from_text(text).segments:
        start, time = time, round(time + pace * len(segment.words), 3)
        segments.append(replace(earmark.Segment.spread(segment.text, start, time), language="en"))
    earmark.write_transcript(earmark.Transcript(tuple(segments)), path)
    return path


def build(work, sizes, paragraphs, texts):
    if all((work / str(size)).exists() for size in sizes):
        return
    numbers = count()
    with (
        patch.object(vectors.Encoder, "__call__", cache(vectors.Encoder.__call__)),
        patch.object(index, "index_terms", cache(index.index_terms)),
        qa.archive_of(list(map(qa.heard, paragraphs))) as archive,
    ):
        for before, size in zip([0, *sizes], sizes, strict=False):
            for number in islice(numbers, size - before):
                path = work / f"hour-{number}.json"
                archive.add(write_timed(texts[number % len(texts)], path, number))
                path.unlink()
            shutil.copytree(archive.folder, work / str(size), dirs_exist_ok=True)


def build_quickly(work, size, paragraphs, texts):
    if (work / str(size)).exists():
        return
    with (
        patch.object(index, "index_terms", cache(index.index_terms)),
        qa.archive_of(list(map(qa.heard, paragraphs))) as archive,
    ):
        paths = [write_timed(text, work / f"hour-{n}.json", n) for n, text in enumerate(texts)]
        added = archive.add(paths).recordings
        with archive._database.writing() as database:
            stored = [
                (own.id, index.stored(database, own.id, records.transcript(database, own)))
                for own in added
            ]
            for id, entries in islice(cycle(stored), size - len(added)):
                new = copy_rows(database, "recordings", "id", id, None)
                for table in ("segments", "concordances"):
                    copy_rows(database, table, "recording", id, new)
                index.write(database, new, entries)
        shutil.copytree(archive.folder, work / str(size))


def copy_rows(database, table, key, old, new):
    names = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
    columns = ", ".join("?1" if name == key else name for name in names)
    query = f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE {key} = ?2"
    return database.execute(query, (new, old)).lastrowid


def timed(work, items):
    for item in items:
        began = time.perf_counter()
        result = work(item)
        yield time.perf_counter() - began, result


def report(name, work, items):
    seconds, results = zip(*timed(work, items), strict=True)
    median, high = np.quantile(seconds, [0.5, 0.95]) * 1000
    print(f"  {name}: median {median:.0f} ms, 95th percentile {high:.0f} ms", flush=True)
    return results


def questions(archive, asked):
    archive.ask("Who loads the models?")
    found = report("search", lambda one: archive.search(one.question.text), asked)
    right = [
        f"{one.number}.json" in [hit.recording.name for hit in hits[: qa.RECALL_AT]]
        for one, hits in zip(asked, found, strict=True)
    ]
    print(f"  right recording in the first {qa.RECALL_AT}: {np.mean(right):.1%}")
    report("ask", lambda one: archive.ask(one.question.text), asked[::3])
    for query in MENTIONS:
        total = archive.mentions(query).total
        report(f"mentions of {query} ({total:,})", archive.mentions, [query] * 5)
    report("search for a phrase", archive.search, [q for q in MENTIONS if q[0] == q[-1] == '"'])
    report("overview of an hour", archive.overview, archive.recordings()[-5:])


def measure(folder, asked, new):
    with tempfile.TemporaryDirectory() as copy:
        if folder:
            shutil.copytree(folder, copy, dirs_exist_ok=True)
            os.sync()
        with earmark.Archive(copy) as archive:
            if folder:
                questions(archive, asked)
            report("add an hour's transcript", archive.add, new)
            if folder:
                report("redact a name everywhere", archive.redact_name, ["Maria Okafor"])
                report("remove an hour", archive.remove, archive.recordings()[-300::100])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--hours", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--questions", type=int, default=300)
    parser.add_argument("--quick", action="store_true", help="only the largest, built by copying")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    paragraphs, texts = read_squad(options.data / "qa/spoken-squad-wer23.json"), hours(options.data)
    if options.quick:
        paragraphs, options.hours = paragraphs[:QUICK_PARAGRAPHS], options.hours[-1:]
        options.questions = min(options.questions, QUICK_QUESTIONS)
        build_quickly(options.work, *options.hours, paragraphs, texts[5 : 5 + QUICK_HOURS])
    else:
        build(options.work, options.hours, paragraphs, texts)
    asked = qa.questions(paragraphs, options.questions)
    new = [write_timed(texts[n], options.work / f"new-{n}.json", 10**5) for n in range(5)]
    new = new[:1] if options.quick else new
    for size in [*options.hours, 0] if options.questions else ():
        folder = size and options.work / str(size)
        stored = size and (folder / "earmark.sqlite").stat().st_size / size / 1000
        print(f"{size} hours, {stored:.0f} kB an hour", flush=True)
        measure(folder, asked, new)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
