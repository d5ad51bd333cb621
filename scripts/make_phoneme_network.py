"""Train the network that finds word borders: make_phoneme_network.py SPEECH/voices-train

It takes one clip from each speaker, in any language, and CMU Sphinx labels the phonemes.
"""

import json
import random
import sys
from pathlib import Path

from earmark.audio.decode import Audio
from earmark.audio.pieces import cut
from earmark.core.sample import DATA, SAMPLE_RATE
from earmark.lab.data.phones import phones
from earmark.lab.training.phonemes import train
from earmark.models.catalogue import PHONEME_NETWORK

MINUTES = 45


def labelled(folder):
    first_clips, seconds = {}, 0
    for row in map(json.loads, (folder / "manifest.jsonl").read_text().splitlines()):
        first_clips.setdefault(row["speaker"], folder / row["audio"])
    clips = list(first_clips.values())
    random.Random(0).shuffle(clips)
    for clip in clips:
        with Audio(clip) as audio:
            for piece in cut(audio.blocks()):
                yield piece.samples, phones(piece.samples)
                seconds += len(piece.samples) / SAMPLE_RATE
        if seconds > 60 * MINUTES:
            return


if __name__ == "__main__":
    train(list(labelled(Path(sys.argv[1]))), DATA / PHONEME_NETWORK.file)
