"""How many words are lost from six-second cuts of clean speech: cut_clips.py SPEECH/chapters

CMU Sphinx aligns the true text, which tells the words that lie wholly inside each cut.
"""

import json
import random
import sys
import tempfile
import wave
from pathlib import Path

from pocketsphinx import Decoder
from rapidfuzz.distance import LCSseq

import earmark
from earmark.audio.decode import Audio, as_pcm
from earmark.core.sample import SAMPLE_RATE
from earmark.text.terms import terms

SECONDS, PER_RECORDING, MANY = 6, 10, 4


def aligned(decoder, samples, text):
    decoder.set_align_text(text)
    decoder.start_utt()
    decoder.process_raw(as_pcm(samples), full_utt=True)
    decoder.end_utt()
    found = (own for own in decoder.seg() or () if own.word[0] not in "<[")
    return [(w.word.partition("(")[0], w.start_frame / 100, w.end_frame / 100) for w in found]


def cuts(folder):
    """Each cut's samples and words."""
    decoder, draw = Decoder(loglevel="FATAL", lm=None), random.Random(0)
    for row in map(json.loads, (folder / "manifest.jsonl").read_text().splitlines()):
        usable = [
            own
            for own in row["segments"]
            if own["end"] - own["start"] > SECONDS + 1
            and all(map(decoder.lookup_word, own["text"].split()))
        ][:PER_RECORDING]
        with Audio(folder / row["audio"]) as audio:
            spans = [(own["start"], own["end"]) for own in usable]
            for own, samples in zip(usable, audio.stretches(spans), strict=True):
                start = draw.uniform(0, own["end"] - own["start"] - SECONDS)
                words = aligned(decoder, samples, own["text"])
                inside = [text for text, a, b in words if start <= a and b <= start + SECONDS]
                yield samples[round(start * SAMPLE_RATE) :][: SECONDS * SAMPLE_RATE], inside


def lost(words, text):
    truth = terms(" ".join(words))
    return len(truth) - LCSseq.similarity(truth, terms(text))


def main(folder):
    losses, total = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        path = str(Path(scratch, "cut.wav"))
        for samples, words in cuts(folder):
            with wave.open(path, "wb") as file:
                file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                file.writeframes(as_pcm(samples))
            losses.append(lost(words, earmark.transcribe(path).text))
            total += len(words)
    print(f"{sum(losses)} of {total} words are missing or wrong")
    print(f"{sum(n >= MANY for n in losses)} of {len(losses)} cuts lose {MANY} or more")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
