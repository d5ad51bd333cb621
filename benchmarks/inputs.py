"""Inputs that are drawn from DATA by a seed. A new seed gives ones that nobody has tuned for."""

import argparse
import random
from pathlib import Path

from interfaces import SENTENCE
from scale import hours, write_timed

import earmark
from earmark.audio.clips import write_samples
from earmark.audio.decode import Audio
from earmark.core.sample import SAMPLE_RATE
from earmark.lab.data import corpus
from earmark.lab.data.squad import read_squad
from earmark.lab.data.voices import VOICES
from earmark.teaching.manifests import join_clips, read_manifest


def parser_for(description, parts):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="PART")
    parser.add_argument("--seed", type=int, default=random.randrange(1000))
    parser.add_argument("--hours", type=int, default=2, help="of the long transcript")
    parser.add_argument("--minutes", type=float, default=1.5, help="of the long recording")
    return parser


def heard(path):
    with Audio(path) as audio:
        return f"{audio.expected_seconds:.0f} s", path


class Inputs:
    def __init__(self, options, work):
        self.data, self.work, self._seed = options.data, work, options.seed
        asked = [q.text for p in read_squad(self.data / "qa/xquad-en.json") for q in p.questions]
        self.questions = self.some(asked, len(asked))
        long = " ".join([*self.some(hours(self.data), options.hours), SENTENCE])
        self.texts = [
            ("150 words", write_timed(" ".join(long.split()[-150:]), work / "short.json")),
            (f"{options.hours} h of text", write_timed(long, work / "long.json")),
        ]
        with Audio(self.clips("chapters")[0].audio) as chapter:
            (opening,) = chapter.stretches([(0, 60 * options.minutes)], SAMPLE_RATE)
        write_samples(opening, work / "chapter.flac")
        self.english = [heard(self.clips("commonvoice-en")[0].audio), heard(work / "chapter.flac")]

    def some(self, items, count):
        return random.Random(self._seed).sample(items, count)

    def clips(self, name, count=1):
        return self.some(read_manifest(self.data / "speech" / name), count)

    def joined(self, **counts):
        clips = [c for code, n in counts.items() for c in self.clips(f"commonvoice-{code}", n)]
        return join_clips(clips, self.work / f"{'-'.join(counts)}.wav").audio

    def of(self, feature):
        """Each with its size. A name stands for that recording in the archive."""
        match feature:
            case "transcribe" | "speakers":
                return self.english
            case "translate":
                return [heard(self.clips("commonvoice-fr")[0].audio), heard(self.joined(fr=5))]
            case "add":
                return self.english + self.texts
            case "search" | "ask":
                return [("a question", self.questions.pop())]
            case "mentions":
                return [("a rare word", "bridge"), ("a common one", "the")]
            case "hear":
                return [heard(corpus.speak([self.questions.pop()], self.work, VOICES)[0])]
            case "brief" | "highlights":
                return [("the archive", "docx")]
        with_audio = self.english[1:] * (feature in ("pack", "pages", "remove"))
        return [(size, Stored(path.name)) for size, path in (*self.texts, *with_audio)]


class Stored(str):
    def id_in(self, interface):
        with earmark.Archive(interface.out) as archive:
            return archive.recording(str(self)).id
