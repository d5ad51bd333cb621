"""How readable the subtitles of real conversations are, with and without speakers."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import pysubs2

import earmark
from earmark.core.words import columns

SHORT_SECONDS, FAST = 0.8, 20
ROW = "{:<24}{:>6}{:>13}{:>15}{:>12}"


def transcripts(manifests, kept):
    """Each is recognised once, and then read from the folder `kept`."""
    for manifest in manifests:
        for line in manifest.read_text("utf-8").splitlines():
            audio = manifest.parent / json.loads(line)["audio"]
            saved = kept / f"{audio.stem}.json"
            if not saved.exists():
                earmark.write_transcript(earmark.transcribe(audio, speakers=True), saved)
            yield earmark.read_transcript(saved)


def without_speakers(transcript):
    return replace(
        transcript, segments=tuple(replace(s, speaker=None) for s in transcript.segments)
    )


def report(name, texts):
    cues = [cue for text in texts for cue in pysubs2.SSAFile.from_string(text)]
    seconds = [cue.duration / 1000 for cue in cues]
    widths = [columns(cue.plaintext.replace("\n", "")) for cue in cues]
    short = sum(own < SHORT_SECONDS for own in seconds) / len(cues)
    fast = sum(width > FAST * own for width, own in zip(widths, seconds, strict=True)) / len(cues)
    print(ROW.format(name, len(cues), f"{short:.1%}", f"{fast:.1%}", f"{min(seconds):.2f} s"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+")
    parser.add_argument("--transcripts", type=Path, required=True, help="a folder to keep them in")
    arguments = parser.parse_args()
    found = list(transcripts(arguments.manifests, arguments.transcripts))
    print(ROW.format("", "Cues", f"Under {SHORT_SECONDS} s", f"Over {FAST} a s", "Shortest"))
    report("No speakers", [earmark.render(without_speakers(own), "srt") for own in found])
    report("Speakers", [earmark.render(own, "srt") for own in found])
    report("Speakers, named", [earmark.render(own, "srt", speakers=True) for own in found])


if __name__ == "__main__":
    main()
