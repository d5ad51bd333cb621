"""What a name list does: to listed words, to other words, to speech that has none, and to speed."""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path

from peers import faster_whisper
from rapidfuzz.distance import Levenshtein

from earmark import transcribe
from earmark.entities import tagger
from earmark.lab.data.recognised import transcripts_of
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation.asr import normaliser
from earmark.lab.evaluation.qa import each
from earmark.models.runtime import in_parallel
from earmark.pipeline.stages import Options
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.networks import parakeet
from earmark.teaching.manifests import as_clip, read_manifest
from earmark.text.terms import find_phrase, terms


def tagged(texts):
    model = tagger.load()
    return list(in_parallel(lambda text: [text[a:b] for a, b, _ in model(text)], texts))


def absent_names(squad, clips, count):
    """Real names, by the tagger, none of whose words is said in the clips."""
    said = {term for clip in clips for term in terms(clip.text)}
    paragraphs = [paragraph.text for paragraph in read_squad(squad)][::2]
    found = sorted({name for names in tagged(paragraphs) for name in names})
    unsaid = [name for name in found if name.istitle() and said.isdisjoint(terms(name))]
    return random.Random(0).sample(unsaid, count)


def listed_clips(path):
    """Each clip with its own list, or else with all the names that the tagger finds in the set."""
    if path.suffix == ".json":
        clips = [as_clip(p.transcript.with_suffix(".flac"), p.text) for p in read_squad(path)]
    else:
        clips = read_manifest(path)
        entries = list(map(json.loads, (path / "manifest.jsonl").read_text("utf-8").splitlines()))
        if "names" in entries[0]:
            return clips, [entry["names"] for entry in entries]
    names = sorted({name for found in tagged([clip.text for clip in clips]) for name in found})
    return clips, [names] * len(clips)


def errors(clips, lists, texts):
    """Errors on listed and other words (Le et al. 2021). In Chinese, each character is a word."""
    counts = Counter()
    for clip, names, text in zip(clips, lists, texts, strict=True):
        tidy = normaliser(clip.language == "en")
        sides = [terms(tidy(side)) for side in (clip.text, text)]
        wanted = [tidy(name) for name in names]
        wanted = [name for name in wanted if set(terms(name)) <= {*sides[0], *sides[1]}]
        inside = [
            {n for name in wanted for a, b in find_phrase(side, name) for n in range(a, b)}
            for side in sides
        ]
        counts.update(("words", n in inside[0]) for n in range(len(sides[0])))
        for tag, at, to in Levenshtein.editops(*sides):
            counts["errors", to in inside[1] if tag == "insert" else at in inside[0]] += 1
    return "  ".join(
        f"{name} {counts['errors', kind]}/{counts['words', kind]} "
        f"= {counts['errors', kind] / counts['words', kind]:.2%}"
        for name, kind in (("listed", True), ("other", False))
    )


def accuracy(options):
    if options.whisper:
        parakeet.LANGUAGES = frozenset()
    for path in options.sets:
        clips, lists = (found[: options.clips] for found in listed_clips(path))
        biasing = Biasing(encodings={})

        def ours(clip, names, biasing=biasing):
            settings = Options(language=clip.language, names=names, biasing=biasing)
            (heard,) = transcripts_of([clip.audio], settings)
            return heard.text

        runs = {"no list": [[]] * len(clips), "its list": lists}
        if options.pad:
            # Other clips' distractors, which are rare words of the same kind.
            pool = sorted({name for names in lists for name in names})
            runs[f"padded to {options.pad}"] = [
                list(dict.fromkeys(names + random.Random(0).sample(pool, options.pad)))[
                    : options.pad
                ]
                for names in lists
            ]
        for name, given in runs.items():
            texts = each(name, lambda pair: ours(*pair), list(zip(clips, given, strict=True)))
            print(f"{path.name}, {name}: {errors(clips, lists, texts)}", flush=True)
        if options.peers:
            peer = faster_whisper(options.peers, clips[0].language, "small")
            for name, given in runs.items():
                texts = [peer(clip.audio, names) for clip, names in zip(clips, given, strict=True)]
                print(f"{path.name}, faster-whisper, {name}: {errors(clips, lists, texts)}")


def false_names(options):
    for path in options.sets:
        clips = read_manifest(path)
        names = absent_names(options.absent, clips, 2000)
        wanted = {term for name in names for term in terms(name)}
        transcribe(clips[0].audio)
        counts = []
        for given in ([], names):
            began = time.perf_counter()
            heard = list(transcripts_of([clip.audio for clip in clips], Options(names=given)))
            counts.append(Counter(term for t in heard for term in terms(t.text) if term in wanted))
            hours, seconds = sum(t.duration for t in heard) / 3600, time.perf_counter() - began
            words = sum(len(transcript.words) for transcript in heard)
            print(f"{path.name}, {len(given)} names: {words} words in {seconds:.1f} s")
        print(f"added in {hours:.2f} hours: {dict(counts[1] - counts[0])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="manifests' folders, or corpus files")
    parser.add_argument("--clips", type=int, help="only the first so many")
    parser.add_argument("--pad", type=int, metavar="N", help="also pad each list to N")
    parser.add_argument("--whisper", action="store_true", help="use Whisper for every language")
    parser.add_argument("--peers", type=Path, help="also run faster-whisper small, with hotwords")
    parser.add_argument("--absent", type=Path, metavar="SQUAD", help="list its names instead")
    options = parser.parse_args()
    (false_names if options.absent else accuracy)(options)
