"""Error rates of a language that is taught from the first clips of a manifest.

python benchmarks/teaching.py TRAIN TEST MINUTES...

The clips are taken from each speaker in turn. If TRAIN is TEST, its first 35 clips are taught and
the rest tested. Languages are installed under EARMARK_HOME as `trial`.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from earmark.audio.decode import Audio
from earmark.lab.data.recognised import transcripts_of
from earmark.lab.evaluation.asr import count_errors, rates
from earmark.pipeline.stages import Options
from earmark.recognition.taught.language import install, remove
from earmark.teaching.knowledge import Knowledge
from earmark.teaching.manifests import read_manifest
from earmark.teaching.teacher import teach


def seconds(clip):
    with Audio(clip.audio) as audio:
        return audio.expected_seconds


def error_rate(language):
    heard = transcripts_of([clip.audio for clip in tests], Options(language=language))
    return rates(count_errors(tests, (transcript.text for transcript in heard)))["cer"]


training_data, tests = (read_manifest(Path(name).absolute()) for name in sys.argv[1:3])
if training_data == tests:
    training_data, tests = training_data[:35], training_data[35:]
turns = Counter()
training_data.sort(key=lambda clip: turns.update([clip.speaker]) or turns[clip.speaker])
for minutes in map(float, sys.argv[3:]):
    count = sum(total <= 60 * minutes for total in accumulate(map(seconds, training_data)))
    with tempfile.TemporaryDirectory() as work:
        rows = (
            {"audio": str(c.audio), "text": c.text, "speaker": c.speaker}
            for c in training_data[:count]
        )
        Path(work, "manifest.jsonl").write_text("\n".join(map(json.dumps, rows)))
        began = time.perf_counter()
        language = teach("trial", Path(work), [], Knowledge())
    print(f"{count} clips, {time.perf_counter() - began:.0f} s: {language.report}")
    for name, variant in {"without": replace(language, ngrams=[]), "with": language}.items():
        install(variant)
        print(f"  CER {name} its n-grams: {error_rate('trial')}", flush=True)
remove("trial")
