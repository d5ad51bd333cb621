"""Error rates of a language that is taught from the first clips of a folder.

python benchmarks/teaching.py TRAIN TEST MINUTES [--text FILE] [--untranscribed] [--related DATA]...

It teaches with no option, and then with each one alone, and gives the change that this makes. The
clips are taken from each speaker in turn. If TRAIN is TEST, the clips that are not taught are
tested, and that is at least the last fifth. Otherwise they serve as the speech for --untranscribed,
and their texts as the prose if there is no --text.
"""

import argparse
import re
import time
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from earmark.lab.scores import bootstrap
from earmark.recognition.networks.w2v_bert import W2vBert
from earmark.recognition.recognisers.taught import LanguageDecoder
from earmark.teaching import teacher
from earmark.teaching.knowledge import Knowledge, read_prose
from earmark.teaching.readings import in_stretches, read_speech

PROSE_WORDS = 300, 3000, 30_000

encode, encoded = W2vBert.__call__, {}


def encode_once(encoder, samples):
    """The encoder is most of the cost, and every run needs the same features."""
    if (key := hash(samples.tobytes())) not in encoded:
        encoded[key] = encode(encoder, samples)
    return encoded[key]


def recognised(language, tests):
    decoder = LanguageDecoder(language)
    found = (decoder.words(decoder.features(test.samples)) for test in tests)
    return [" ".join(word.text for word in words) for words in found]


def errors(tests, heard, space):
    """For each clip, a hundred times its wrong characters, and all its characters."""
    truths = [test.text.replace(" ", space) for test in tests]
    return [
        (100 * Levenshtein.distance(truth, text.replace(" ", space)), len(truth))
        for truth, text in zip(truths, heard, strict=True)
    ]


def report(name, language, tests, baseline):
    print(name)
    heard = recognised(language, tests)
    for space, counted in {" ": "with spaces", "": "without spaces"}.items():
        own = errors(tests, heard, space)
        change = bootstrap(own, errors(tests, baseline, space))
        print(f"  CER {counted}: {bootstrap(own):.1f}, change {change:+.1f}", flush=True)


def taught_from(readings, related=(), untranscribed=()):
    began = time.process_time()
    language = teacher.teach("trial", readings, related, untranscribed, Knowledge()).language
    print(f"Taught in {time.process_time() - began:.0f} core-seconds: {language.report}")
    return language


def beginnings(prose):
    """Ever longer ones, by their number of words."""
    ends = [word.end() for word in re.finditer(r"\S+", prose)]
    counts = [count for count in PROSE_WORDS if 2 * count <= len(ends)]
    return {count: prose[: ends[count - 1]] for count in [*counts, len(ends)] if count}


def split(train, test, minutes):
    """The clips to teach, those that are left over, and those to test."""
    turns = Counter()
    clips = sorted(in_stretches(train), key=lambda r: turns.update([r.speaker]) or turns[r.speaker])
    count = sum(total <= 60 * minutes for total in accumulate(clip.seconds for clip in clips))
    if train is test:
        count = min(count, len(clips) * 4 // 5)
        return clips[:count], [], clips[count:]
    return clips[:count], clips[count:], in_stretches(test)


def in_minutes(readings):
    return f"{len(readings)} clips, {sum(own.seconds for own in readings) / 60:.1f} minutes"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    for name, kind in {"train": Path, "test": Path, "minutes": float, "--text": Path}.items():
        parser.add_argument(name, type=kind)
    parser.add_argument("--untranscribed", action="store_true")
    parser.add_argument("--related", type=Path, action="append", default=[])
    given = parser.parse_args()
    W2vBert.__call__ = encode_once
    # The decoder is told the language, so what it is mistaken for does not matter.
    teacher.IDENTIFIED_CLIPS = 2
    speech = {path: read_speech(path) for path in {given.train, given.test, *given.related}}
    taught, rest, tests = split(speech[given.train], speech[given.test], given.minutes)
    print(f"Teaching from {in_minutes(taught)}. Testing on {in_minutes(tests)}.")
    plain = taught_from(taught)
    baseline = recognised(plain, tests)
    report("No option", plain, tests, baseline)
    report("Without the n-grams", replace(plain, ngrams=[]), tests, baseline)
    prose = read_prose(given.text) if given.text else "\n".join(own.text for own in rest)
    for count, part in beginnings(prose).items():
        report(f"Text, {count} words", Knowledge(part).added_to(plain), tests, baseline)
    if given.untranscribed:
        language = taught_from(taught, untranscribed=[own.samples for own in rest])
        report(f"Untranscribed, {in_minutes(rest)}", language, tests, baseline)
    for path in given.related:
        language = taught_from(taught, speech[path])
        report(f"Related: {path.name}, {in_minutes(speech[path])}", language, tests, baseline)
