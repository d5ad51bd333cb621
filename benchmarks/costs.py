"""What speakers add to transcription, and a taught language against Whisper, on one joined file.

python benchmarks/costs.py SPEECH/chapters SPEECH/amharic-dev CODE
"""

import sys
import tempfile
import time
from pathlib import Path

from earmark import SAMPLE, transcribe
from earmark.lab.data.recognised import transcripts_of
from earmark.pipeline.stages import Options
from earmark.teaching.manifests import join_clips, read_manifest


def speed(paths, **settings):
    transcribe(SAMPLE, **settings)
    began = time.perf_counter()
    seconds = sum(transcript.duration for transcript in transcripts_of(paths, Options(**settings)))
    print(f"{settings}: {seconds / (time.perf_counter() - began):.1f} times real time", flush=True)


english, taught = (read_manifest(Path(name)) for name in sys.argv[1:3])
for speakers in (False, True):
    speed([clip.audio for clip in english[:4]], speakers=speakers)
with tempfile.TemporaryDirectory() as work:
    joined = join_clips(taught, Path(work, "joined.wav")).audio
    # Whisper is given a language that it does not refuse.
    for language in (sys.argv[3], "sw"):
        speed([joined], language=language)
