"""Relevance from sound alone, on eSpeak NG's speech, with one language and its texts left out.

python benchmarks/sound_relevance.py topics-train.jsonl WORK_FOLDER

One voice reads all the texts of a language, half of which are relevant, and a clip is ranked only
among that language's. So telling speakers, channels or languages apart gains nothing. The same
classifier is given Earmark's features, which are whisper-small's, and w2v-BERT's. They are kept in
the folder.
"""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from earmark.audio.decode import Audio
from earmark.incidents.sound import SoundRelevance, pooled
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.scores import precision_by_chance, precision_estimate
from earmark.lab.training.relevance import pooled_features, train
from earmark.models.runtime import in_parallel
from earmark.recognition.networks import w2v_bert

LANGUAGES = "en", "ru", "tr", "uz", "am"
EACH = 16  # of each kind in each language

file, work = map(Path, sys.argv[1:])
work.mkdir(parents=True, exist_ok=True)
texts = {(text.language, text.id): text for text in read_sets([file])}
english = [t for t in texts.values() if all((code, t.id) in texts for code in LANGUAGES)]
english = [text for text in english if text.language == "en" and text.label != "health"]
random.Random(0).shuffle(english)
chosen, truth = [], []
for is_relevant in (True, False):
    ids = [t.id for t in english if (t.label == "politics") == is_relevant]
    # No text is spoken in two languages.
    chosen += [texts[code, id] for id, code in zip(ids, LANGUAGES * EACH, strict=False)]
    truth += [is_relevant] * (len(chosen) - len(truth))
truth, spoken = np.array(truth), np.array([text.language for text in chosen])


def speak(text):
    clip = work / f"{text.id}.wav"
    command = ["espeak-ng", "-v", text.language, "-w", clip, "--stdin"]
    subprocess.run(command, input=text.text.encode(), check=True)
    return clip


def of_w2v_bert(clip):
    """From the layers as they are, since standardising them would leave nothing to pool."""
    with Audio(clip) as audio:
        layers = w2v_bert.load().layers(np.concatenate(list(audio.blocks())))
    return pooled(np.concatenate(layers, 1))


def by_sound(name, encoded):
    if not (kept := work / f"{name}.npy").exists():
        np.save(kept, list(encoded(clips)))
    features, scores, path = np.load(kept), np.zeros(len(clips)), work / "relevance.safetensors"
    for code in LANGUAGES:
        own = spoken == code
        train(features[~own], truth[~own], path)
        scores[own] = list(map(SoundRelevance(path).of_pooled, features[own]))
    return scores


def report(name, scores, against=None):
    ranks = np.zeros(len(clips))
    for code in LANGUAGES:
        ranks[spoken == code] = rankdata(np.array(scores)[spoken == code])
    gain = "" if against is None else f", gain {precision_estimate(ranks, truth, against):+.2f}"
    print(f"{name}: {precision_estimate(ranks, truth):.2f}{gain}", flush=True)
    return ranks


clips = list(map(speak, chosen))
print(f"Average precision on {len(clips)} clips. Gains are over whisper-small.")
print(f"Chance: {precision_by_chance(truth):.2f}")
report("The clip's length", [clip.stat().st_size for clip in clips])
ours = report("whisper-small", by_sound("whisper-small", pooled_features))
report("w2v-BERT", by_sound("w2v-bert", lambda clips: in_parallel(of_w2v_bert, clips)), ours)
