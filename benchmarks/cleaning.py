"""The cleaner's speed, and what it does in the languages that have no labelled speech.

    python benchmarks/cleaning.py DATA

stumbles.tsv is model-written, and in no training text. No language is given to the cleaner.
"""

import argparse
import json
import time
from pathlib import Path

import earmark
from earmark.cleaning.transfer import HESITATIONS
from earmark.lab.data.labelled import Labelled, from_notation, read_labelled
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation.cleaner import earmark_cuts, measure

HERE = Path(__file__).parent


def rows(path):
    return list(map(json.loads, path.read_text(encoding="utf-8").strip().split("\n")))


def fluent(data, language):
    xquad = data / f"qa/xquad-{language}.json"
    for paragraph in read_squad(xquad) if xquad.exists() else ():
        yield from (paragraph.text, *(question.text for question in paragraph.questions))
    for path in (
        data / "incidents/topics-dev.jsonl",
        data / f"speech/commonvoice-{language}/manifest.jsonl",
        HERE / "bulletins.jsonl",
    ):
        yield from (row["text"] for row in rows(path) if row["language"] == language)


def speed(data):
    text = " ".join(entry.text for entry in read_labelled(data / "verbose/ami-dev.jsonl"))
    earmark.clean("Um, hello.")
    start, used = time.perf_counter(), time.process_time()
    earmark.clean(text)
    words = len(text.split())
    print(f"{words / (time.perf_counter() - start):,.0f} words a second", end=", ")
    print(f"{words / (time.process_time() - used):,.0f} a second of CPU time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    speed(data)
    lines = (HERE / "stumbles.tsv").read_text(encoding="utf-8").splitlines()
    for language in HESITATIONS:
        stumbles = [from_notation(line[3:]) for line in lines if line.startswith(language)]
        found = measure(stumbles, earmark_cuts)
        texts = [Labelled(w := text.split(), [0] * len(w)) for text in fluent(data, language)]
        print(
            f"{language}: precision {found['precision']}, recall {found['recall']};",
            f"{measure(texts, earmark_cuts)['characters_cut']}% of the characters cut",
            f"in {sum(len(text.tokens) for text in texts):,} fluent words",
        )
