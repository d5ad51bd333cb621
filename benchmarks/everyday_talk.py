"""False frames in talk that has no incidents, and the time for an hour of transcript.

python benchmarks/everyday_talk.py meetings.jsonl
"""

import json
import re
import sys
import time
from pathlib import Path

from earmark import find_incidents

HOUR = 9000

meetings = map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines())
# AMI's product-design meetings, without the transcribers' notes.
texts = [
    re.sub(r"\{\w+\}", "", "\n\n".join(turn["content"] for turn in meeting["turns"]))
    for meeting in meetings
    if meeting["id"][:2] in ("ES", "IS", "TS")
]
words = [len(re.findall(r"\w[\w']*", text)) for text in texts]
find_incidents("The models are loaded first.")
began = time.perf_counter()
frames = [frame for text in texts for frame in find_incidents(text)]
hours = sum(words) / HOUR
for frame in frames:
    print(f"{frame.confidence:.2f} {frame.type}: {frame.evidence}")
print(f"{sum(words)} words. For each {HOUR}: {len(frames) / hours:.2f} frames,", end=" ")
print(f"{(time.perf_counter() - began) / hours:.1f} s")
