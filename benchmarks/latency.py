"""Seconds for typed and spoken questions with models loaded, and words cleaned in a second."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import earmark
from earmark.evaluation import corpus, qa
from earmark.evaluation.labelled import read_labelled
from earmark.evaluation.squad import read_squad
from earmark.evaluation.voices import VOICES


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def report(name, work, items):
    work(items[0])
    times = [seconds(work, item) for item in items[1:]]
    print(f"{name}: median {median(times):.2f} s, slowest {max(times):.2f} s of {len(times)}")


def questions(path):
    paragraphs = read_squad(path)
    asked = [one.question.text for one in qa.questions(paragraphs, 300)]
    # Twelve words take about four seconds to say.
    said = [text for text in asked if len(text.split()) == 12][:16]
    with qa.archive_of(paragraphs) as archive, tempfile.TemporaryDirectory() as scratch:
        report("search", archive.search, asked[::10])
        report("ask", archive.ask, asked[5::10])
        files = corpus.speak(said, Path(scratch), VOICES)
        lengths = [earmark.read_transcript(file.with_suffix(".json")).duration for file in files]
        name = f"hear and ask, {median(lengths):.1f} s of speech"
        report(name, lambda file: archive.ask(archive.hear(file)), files)


def cleaning(path):
    words = " ".join(entry.text for entry in read_labelled(path)).split()
    earmark.clean(" ".join(words[:2000]))
    for count in (2000, 20_000, 200_000):
        text = " ".join((words * (count // len(words) + 1))[:count])
        print(f"clean, {count} words: {count / seconds(earmark.clean, text):.0f} a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path)
    parser.add_argument("labelled", type=Path)
    options = parser.parse_args()
    cleaning(options.labelled)
    questions(options.squad)
