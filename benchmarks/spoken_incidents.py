"""How much of the incident scores survives a synthetic voice, noise and recognition.

python benchmarks/spoken_incidents.py situations-dev.jsonl WORK_FOLDER
"""

import json
import random
import sys
from pathlib import Path

from earmark import render
from earmark.audio.clips import write_samples
from earmark.evaluation.voices import VOICES, Voice, with_noise
from earmark.models.runtime import in_parallel
from earmark.recognition.pipeline import transcribe_all

TEXTS, SNR = 500, 10

file, work = map(Path, sys.argv[1:])
work.mkdir(parents=True, exist_ok=True)
texts = [json.loads(line)["text"] for line in file.read_text("utf-8").splitlines()]
chosen = random.Random(0).sample(range(len(texts)), TEXTS)
voices = [Voice(name) for name in VOICES]


def speak(number):
    path = work / f"{number}.wav"
    if not path.exists():
        # The source writes a hyphen as @-@.
        speech = voices[number % len(voices)].speak(texts[number].replace("@", ""))
        write_samples(with_noise(speech.samples, SNR, number), path)
    return path


clips = list(in_parallel(speak, chosen))
unheard = [clip for clip in clips if not clip.with_suffix(".json").exists()]
for clip, transcript in zip(unheard, transcribe_all(unheard), strict=True):
    clip.with_suffix(".json").write_text(render(transcript, "json"), "utf-8")
