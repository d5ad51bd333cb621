"""Word borders against people's: word_times.py SPEECH/word-times"""

import json
import sys
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

import earmark
from earmark.text.terms import terms


def errors(truth, words):
    """How late the start and the end of each rightly recognised word are, in seconds."""
    keys = [terms(own["text"]) for own in truth], [terms(word.text) for word in words]
    for same in Levenshtein.opcodes(*(list(map("".join, k)) for k in keys)).as_matching_blocks():
        for own, word in zip(truth[same.a :][: same.size], words[same.b :], strict=False):
            yield word.start - own["start"], word.end - own["end"]


def summary(late):
    sizes = np.abs(late)
    return (
        f"{len(late)} words: mean error {1000 * sizes.mean():.0f} ms, "
        f"{(sizes <= 0.05).mean():.0%} within 50 ms"
    )


def main(folder):
    late = []
    for row in map(json.loads, (folder / "manifest.jsonl").read_text().splitlines()):
        late += errors(row["words"], earmark.transcribe(folder / row["audio"]).words)
    print(summary(late))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
