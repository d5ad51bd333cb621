"""Words that get the wrong speaker: in spliced conversations, a meeting, and single voices.

python benchmarks/speakers.py SPEECH WORK_FOLDER [SEED]
"""

import json
import random
import sys
import time
import tracemalloc
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from earmark import read_transcript, render
from earmark.archive.speakers import suggested
from earmark.audio.clips import write_samples
from earmark.audio.decode import Audio
from earmark.core.sample import SAMPLE_RATE
from earmark.lab.data.recognised import transcripts_of
from earmark.lab.evaluation.speakers import score
from earmark.pipeline.stages import Input, Options, process
from earmark.speakers import clustering
from earmark.speakers.embeddings import unit

CONVERSATIONS, TURNS_EACH, SNR = 8, 3, 20


def rows(folder):
    lines = (folder / "manifest.jsonl").read_text().splitlines()
    return [row | {"audio": folder / row["audio"]} for row in map(json.loads, lines)]


def samples(path):
    with Audio(path) as audio:
        return np.concatenate([block for block, _ in zip(audio.blocks(), range(150), strict=False)])


def splice(speech, work, seed):
    """Turns of 1 to 20 s are cut from anywhere in a voice's speech, and brought to one level."""
    clips = defaultdict(list)
    for row in rows(speech / "librispeech-other") + rows(speech / "chapters"):
        clips[row.get("speaker") or row["audio"].stem.split("-")[0]].append(samples(row["audio"]))
    voices = {name: np.concatenate(own) for name, own in clips.items()}
    for number in range(CONVERSATIONS):
        chance, parts, turns = random.Random(f"{seed} {number}"), [], []
        cast = chance.sample(sorted(voices), 2 + number % 4)
        reached = {name: chance.randrange(len(voices[name])) for name in cast}
        for name in [name for _ in range(TURNS_EACH) for name in chance.sample(cast, len(cast))]:
            size, start = round(chance.uniform(1, 20) * SAMPLE_RATE), sum(map(len, parts))
            turn = voices[name].take(np.arange(size) + reached[name], mode="wrap")
            reached[name] += size
            parts += [0.05 * turn / turn.std(), np.zeros(chance.randrange(SAMPLE_RATE // 2))]
            turns.append(
                {
                    "speaker": name,
                    "start": start / SAMPLE_RATE,
                    "end": sum(map(len, parts)) / SAMPLE_RATE,
                }
            )
        audio = np.concatenate(parts)
        noise = np.convolve(
            np.random.default_rng(number).standard_normal(len(audio)), 0.9 ** np.arange(40), "same"
        )
        if not (path := work / f"{seed}-{number}.wav").exists():
            noisy = audio + noise / noise.std() * 0.05 / 10 ** (SNR / 20)
            write_samples(noisy.astype(np.float32), path)
        yield {"audio": path, "segments": turns}


def transcripts(paths, work):
    unheard = [path for path in paths if not (work / f"{path.stem}.json").exists()]
    for path, transcript in zip(
        unheard, transcripts_of(unheard, Options(language="en")), strict=True
    ):
        (work / f"{path.stem}.json").write_text(render(transcript, "json"))
    return [read_transcript(work / f"{path.stem}.json") for path in paths]


def label(path, transcript):
    (result,) = process([Input(path, transcript)], Options(speakers=True))
    return result.checked(), result.voices


def measure(name, entries, work):
    wrong = words = right = 0
    heard = transcripts([entry["audio"] for entry in entries], work)
    for entry, transcript in zip(entries, heard, strict=True):
        turns = [{"speaker": "only"} | turn for turn in entry["segments"]]
        labelled, voices = label(entry["audio"], transcript)
        wrong, words = np.add((wrong, words), score(labelled, turns)[:2])
        right += len(voices) == len({turn["speaker"] for turn in turns})
    print(
        f"{name}: {wrong / words:.1%} of {words:.0f} words wrong;",
        f"count right in {right} of {len(entries)}",
    )


def suggestions(entries, work):
    """Each voice is named in its first conversation, and looked for in the others."""
    known, outcomes = {}, Counter()
    for entry, heard in zip(entries, transcripts([e["audio"] for e in entries], work), strict=True):
        transcript, voices = label(entry["audio"], heard)
        for name, vector in voices.items():
            middles = [(s.start + s.end) / 2 for s in transcript.segments if s.speaker == name]
            turns = [t for t in entry["segments"] for at in middles if t["start"] <= at < t["end"]]
            true = Counter(turn["speaker"] for turn in turns).most_common(1)[0][0]
            found = suggested([(own @ vector, who) for who, own in known.items()])
            outcomes[
                "right"
                if found == true
                else "wrong"
                if found
                else "missed"
                if true in known
                else "new"
            ] += 1
            known.setdefault(true, vector)
    print("suggestions:", dict(outcomes))


def ten_hours():
    chance = np.random.default_rng(0)
    centres = unit(chance.standard_normal((40, 128), np.float32) + 0.6)
    vectors = unit(
        centres[chance.integers(40, size=15_000)]
        + chance.normal(0, 0.06, (15_000, 128)).astype(np.float32)
    )
    tracemalloc.start()
    began, found = (
        time.perf_counter(),
        clustering.voices(vectors, np.full(15_000, 2.4, np.float32), None),
    )
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    print(
        "10 hours of 40 made-up voices:",
        f"{len(found)} found, {peak:.0f} MB, {time.perf_counter() - began:.0f} s",
    )


if __name__ == "__main__":
    speech, work = map(Path, sys.argv[1:3])
    work.mkdir(parents=True, exist_ok=True)
    conversations = list(splice(speech, work, "".join(sys.argv[3:]) or "0"))
    measure("conversations", conversations, work)
    suggestions(conversations, work)
    for name in ("meeting", "chapters"):
        measure(name, rows(speech / name), work)
    ten_hours()
