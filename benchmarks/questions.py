"""Search and ask over an archive with one recording for each paragraph of a SQuAD file."""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from squad import paragraphs, spread

import earmark
from earmark.text.terms import terms


def f1(text, question):
    def bag(text):
        return Counter(term for term in terms(text) if term not in ("a", "an", "the"))

    pairs = ((bag(text), bag(truth["text"])) for truth in question["answers"])
    return max(2 * (a & b).total() / (a.total() + b.total() or 1) for a, b in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--asked", type=int, default=200, help="how many questions to ask")
    options = parser.parse_args()
    found = paragraphs(options.file)
    questions = [
        question | {"name": f"{number}.txt", "title": paragraph["title"]}
        for number, paragraph in enumerate(found)
        for question in paragraph["qas"]
        if question["answers"]
    ]
    with tempfile.TemporaryDirectory() as scratch, earmark.Archive(scratch) as archive:
        for number, paragraph in enumerate(found):
            Path(scratch, f"{number}.txt").write_text(paragraph["context"], encoding="utf-8")
        archive.add(scratch, language="en")
        began = time.perf_counter()
        recall = np.mean(
            [
                q["name"] in [hit.recording.name for hit in archive.search(q["question"], top=5)]
                for q in questions
            ]
        )
        milliseconds = 1000 * (time.perf_counter() - began) / len(questions)
        print(f"search: {recall:.1%} of {len(questions)} in the top 5, {milliseconds:.0f} ms each")
        if asked := spread(questions, options.asked):
            measure_ask(archive, asked, found)


def measure_ask(archive, asked, found):
    began = time.perf_counter()
    best = [archive.ask(q["question"], top=1, abstain=False)[0] for q in asked]
    seconds = (time.perf_counter() - began) / len(asked)
    scores = np.array([f1(answer.text, q) for answer, q in zip(best, asked, strict=True)])
    kept = scores * [answer.score >= 0.5 for answer in best]
    print(f"ask: F1 {scores.mean():.1%}, with abstention {kept.mean():.1%}, {seconds:.2f} s each")
    titles = {r.id: found[int(Path(r.name).stem)]["title"] for r in archive.recordings()}
    abstained = [
        not archive.ask(
            q["question"], within=[id for id, title in titles.items() if title != q["title"]]
        )
        for q in asked[::2]
    ]
    print(f"ask: abstains on {np.mean(abstained):.1%} with the question's article left out")


if __name__ == "__main__":
    main()
