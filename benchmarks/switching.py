"""A file that goes through en, zh, de and tr in half-minute stretches, then one after noise."""

import sys
import tempfile
from itertools import groupby
from pathlib import Path

import earmark
from earmark.audio.decode import Audio
from earmark.teaching.manifests import join_clips, read_manifest


def stretch(clips, seconds):
    """Take clips off the list until they last this long."""
    taken, total = [], 0.0
    while total < seconds:
        taken.append(clips.pop(0))
        with Audio(taken[-1].audio) as audio:
            total += sum(map(len, audio.blocks())) / 16_000
    return taken, total


def main(speech):
    sets = {
        code: read_manifest(speech / f"commonvoice-{code}") for code in ("en", "zh", "de", "tr")
    }
    noise = read_manifest(speech / "non-speech")
    for lead in (0, 40):
        clips, clock = stretch(noise, lead)
        truth = []
        for code, unused in sets.items():
            taken, seconds = stretch(unused, 30)
            truth.append(f"{code} {clock:.0f}-{clock + seconds:.0f}")
            clips, clock = clips + taken, clock + seconds
        with tempfile.TemporaryDirectory() as scratch:
            segments = earmark.transcribe(join_clips(clips, Path(scratch, "a.wav")).audio).segments
        runs = [list(run) for _, run in groupby(segments, lambda segment: segment.language)]
        print("true: ", *truth, sep="  ")
        print(
            "found:", *(f"{r[0].language} {r[0].start:.0f}-{r[-1].end:.0f}" for r in runs), sep="  "
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
