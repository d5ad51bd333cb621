"""Giving times to a typed transcript, from what was recognised in its audio."""

from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.text.terms import terms
from earmark.transcript import Transcript, Word

# Below this share of matching words, the text is about the recording and not a transcript of it.
LEAST_MATCHED = 0.5


def align(typed: Transcript, heard: Transcript) -> Transcript | None:
    """`typed` with the times of `heard`, or `None` if they do not say the same."""
    spellings = [["".join(terms(word.text)) for word in side.words] for side in (typed, heard)]
    blocks = Levenshtein.opcodes(*spellings).as_matching_blocks()
    pairs = [(block.a + n, block.b + n) for block in blocks for n in range(block.size)]
    if not pairs or len(pairs) < LEAST_MATCHED * max(map(len, spellings)):
        return None
    # Word n runs from point 2n to point 2n + 1. Unmatched words share the time between matches.
    known = {0: heard.words[0].start, 2 * len(typed.words) - 1: heard.words[-1].end}
    for number, match in pairs:
        known |= {2 * number: heard.words[match].start, 2 * number + 1: heard.words[match].end}
    points = sorted(known)
    seconds = np.array([known[point] for point in points], float)
    times = iter(np.interp(np.arange(2 * len(typed.words)), points, seconds).round(3).tolist())
    segments = []
    for segment in typed.segments:
        words = tuple(Word(word.text, next(times), next(times)) for word in segment.words)
        segments.append(replace(segment, start=words[0].start, end=words[-1].end, words=words))
    return Transcript(tuple(segments), heard.duration)
