"""Relevance from sound alone, on eSpeak NG's speech, with one language and its texts left out.

python benchmarks/sound_relevance.py topics-train.jsonl WORK_FOLDER
"""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np

from earmark.incidents.sound import SoundRelevance
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.scores import average_precision
from earmark.lab.training.relevance import pooled_features, train

VOICES = {"en": "en", "ru": "ru", "tr": "tr", "uz": "uz", "am": "am"}
EACH = 16  # of each kind in each language

file, work = map(Path, sys.argv[1:])
work.mkdir(parents=True, exist_ok=True)
texts = {(text.language, text.id): text for text in read_sets([file])}
english = [t for t in texts.values() if all((code, t.id) in texts for code in VOICES)]
english = [text for text in english if text.language == "en" and text.label != "health"]
random.Random(0).shuffle(english)
clips, truth, spoken = [], [], []
for is_relevant in (True, False):
    ids = [t.id for t in english if (t.label in ("politics", "crime", "disasters")) == is_relevant]
    # No text is spoken in two languages.
    for id, code in zip(ids, [*VOICES] * EACH, strict=False):
        clips.append(work / f"{id}.wav")
        command = ["espeak-ng", "-v", VOICES[code], "-w", clips[-1], "--stdin"]
        subprocess.run(command, input=texts[code, id].text.encode(), check=True)
        truth.append(is_relevant)
        spoken.append(code)
features, truth, spoken = pooled_features(clips), np.array(truth), np.array(spoken)
for code in VOICES:
    own, path = spoken == code, work / "relevance.safetensors"
    train(features[~own], truth[~own], path)
    scores = list(map(SoundRelevance(path).of_pooled, features[own]))
    print(f"{code}: {average_precision(scores, truth[own])}, chance {truth[own].mean():.2f}")
