"""Time and peak memory of whole commands, on recordings of so many hours.

python benchmarks/length.py SPEECH/chapters WORK add:1 transcribe:1 add:10
"""

import os
import shutil
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

from earmark.audio.clips import write_blocks
from earmark.audio.decode import Audio
from earmark.core.sample import SAMPLE_RATE
from earmark.teaching.manifests import read_manifest


def speech(clips, hours):
    left = round(hours * 3600 * SAMPLE_RATE)
    for clip in cycle(clips):
        with Audio(clip.audio) as audio:
            for block in audio.blocks():
                yield block[:left]
                if (left := left - len(block)) <= 0:
                    return


work = Path(sys.argv[2])
for command, hours in (case.split(":") for case in sys.argv[3:]):
    if not (path := work / f"{hours}.flac").exists():
        write_blocks(speech(read_manifest(Path(sys.argv[1])), float(hours)), path, SAMPLE_RATE)
    shutil.rmtree(work / "archive", ignore_errors=True)
    output = ["--archive", work / "archive"] if command == "add" else ["-o", work / "a.json"]
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "earmark", command, path, *output])
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    took = time.perf_counter() - began
    print(f"{command}, {hours} h: {took:.0f} s, peak {usage.ru_maxrss / 1024:.0f} MB", flush=True)
