"""Fit the projection that tells voices apart. It takes about ten minutes on one core.

python scripts/make_voice_head.py VOICES_TRAIN
"""

import json
import sys
from pathlib import Path

from earmark.lab.data.mixed_voices import Turn, speech_of
from earmark.lab.training import voices
from earmark.models.catalogue import VOICE_HEAD
from earmark.models.store import shipped

folder = Path(sys.argv[1])
rows = map(json.loads, (folder / "manifest.jsonl").read_text().splitlines())
clips = [Turn(row["speaker"], speech_of(folder / row["audio"])) for row in rows]
voices.write(voices.train(clips), shipped(VOICE_HEAD), "Mozilla Common Voice 6.1 (CC0)")
