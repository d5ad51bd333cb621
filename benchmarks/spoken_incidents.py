"""How much of the incident scores survives a synthetic voice, noise and each recogniser.

python benchmarks/spoken_incidents.py situations-dev.jsonl WORK_FOLDER [COUNT]
python benchmarks/spoken_incidents.py benchmarks/bulletins.jsonl WORK_FOLDER [COUNT]

The voices speak only English, so bulletins in other languages are left out. The texts are
transcribed as one broadcast, with a pause after each. Transcripts are kept in the folder, so use
another one for another model or count.
"""

import random
import sys
from pathlib import Path

import numpy as np

from earmark import Transcript, find_incidents, read_transcript, render
from earmark.audio.clips import write_samples
from earmark.audio.decode import Audio
from earmark.core.sample import SAMPLE_RATE
from earmark.lab.data.incident_sets import Text, read_sets
from earmark.lab.data.recognised import transcripts_of
from earmark.lab.data.voices import VOICES, Voice, with_noise
from earmark.lab.evaluation import bulletins
from earmark.lab.evaluation.incidents import type_estimates, type_scores
from earmark.lab.scores import bootstrap
from earmark.models.runtime import in_parallel, once
from earmark.pipeline.stages import Options

TEXTS, SNR, PAUSE = 500, 10, 3
MARKS = "type", "type_and_place", "and_pin", "frames_elsewhere", "others_raised"

file, work = map(Path, sys.argv[1:3])
work.mkdir(parents=True, exist_ok=True)
if has_bulletins := bulletins.has_bulletins(file):
    texts = [own for own in bulletins.read_bulletins(file) if own.language == "en"]
else:
    texts = read_sets([file])
count = int(sys.argv[3]) if sys.argv[3:] else TEXTS
chosen = random.Random(0).sample(range(len(texts)), min(count, len(texts)))
voice = once(Voice)


def speak(number):
    path = work / f"{number}.wav"
    if not path.exists():
        # The source writes a hyphen as @-@.
        speech = voice(VOICES[number % len(VOICES)]).speak(texts[number].text.replace("@", ""))
        write_samples(with_noise(speech.samples, SNR, number), path)
    return path


def recognised(clips, name, options):
    """A transcript of each clip. Alone, each would cost Whisper a whole window."""
    path, parts = work / f"{name}.json", []
    for clip in clips:
        with Audio(clip) as audio:
            parts.append(np.pad(np.concatenate(list(audio.blocks())), (0, PAUSE * SAMPLE_RATE)))
    if not path.exists():
        write_samples(np.concatenate(parts), broadcast := work / "broadcast.wav")
        (transcript,) = transcripts_of([broadcast], options)
        path.write_text(render(transcript, "json"), "utf-8")
    borders = np.cumsum(list(map(len, parts))) / SAMPLE_RATE - PAUSE / 2
    segments = [[] for _ in clips]
    for own in read_transcript(path).segments:
        segments[np.searchsorted(borders[:-1], (own.start + own.end) / 2)].append(own)
    return [Transcript(tuple(own)) for own in segments]


def bulletin_marks(bulletin, frames):
    shown = [frame for frame in frames if frame.place and frame.status == "current"]
    astray = sum(not bulletins.is_at_place(frame, bulletin) for frame in shown)
    marks = bulletins.marks(bulletin, frames)
    return marks | {"frames_elsewhere": astray} if bulletin.kind == "current" else marks


def report_marks(truth, found, baseline):
    own, base = (list(map(bulletin_marks, truth, frames)) for frames in (found, baseline))
    for name in filter(lambda name: any(name in marks for marks in own), MARKS):
        ours, theirs = ([marks[name] for marks in side if name in marks] for side in (own, base))
        print(f"  {name}: {sum(ours)} in {len(ours)}, gain {bootstrap(ours, theirs):+.2f}")


def as_text(bulletin):
    types = bulletin.types if bulletin.kind == "current" else ()
    return Text(bulletin.text, dict.fromkeys(types, 1))


def confidences(sources):
    found = (find_incidents(source, min_confidence=0) for source in sources)
    if has_bulletins:
        found = ([frame for frame in own if frame.status == "current"] for own in found)
    return type_scores(list(found))


clips, truth = list(in_parallel(speak, chosen)), [texts[number] for number in chosen]
parakeet = recognised(clips, "parakeet", Options(language="en"))
whisper = recognised(clips, "whisper", Options(language="en", whisper_only=True))
versions = {
    "Parakeet": parakeet,
    "Whisper": whisper,
    "both": list(zip(parakeet, whisper, strict=True)),
    "written": [text.text for text in truth],
}
labelled = list(map(as_text, truth)) if has_bulletins else truth
scores, found = {}, {}
print("Each gain is over Parakeet alone.")
for name, sources in versions.items():
    print(name)
    scores[name] = confidences(sources)
    gains = type_estimates(labelled, scores[name], scores["Parakeet"])
    for measure, estimate in type_estimates(labelled, scores[name]).items():
        print(f"  average precision for {measure}: {estimate:.3f}, gain {gains[measure]:+.3f}")
    if has_bulletins:
        found[name] = list(map(find_incidents, sources))
        report_marks(truth, found[name], found["Parakeet"])

if has_bulletins:
    print("Parakeet, with each event's country as the region")
    events = [at for at, own in enumerate(truth) if own.kind == "current"]
    placed = []
    for at in events:
        options = Options(language="en", regions=truth[at].country)
        (transcript,) = recognised([clips[at]], f"region-{chosen[at]}", options)
        placed.append(find_incidents(transcript, region=truth[at].country))
    report_marks([truth[at] for at in events], placed, [found["Parakeet"][at] for at in events])
