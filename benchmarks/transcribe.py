"""Run Earmark and its peers in turn on the same files, each in a process of its own."""

import argparse
import json
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from peers import SYSTEMS

from earmark.audio.clips import write_clip
from earmark.audio.decode import Audio
from earmark.lab.evaluation.asr import count_errors, rates
from earmark.teaching.manifests import Clip, join_clips


def measure(system, options, clips, warm_up):
    name, _, language = system.partition(":")
    transcribe = SYSTEMS[name](options.peers, language or None)
    transcribe(warm_up)
    began = time.perf_counter()
    texts = [transcribe(clip.audio) for clip in clips]
    seconds = time.perf_counter() - began
    return texts, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def clips_in(folder):
    """Those with no text are timed but not scored."""
    entries = map(json.loads, (folder / "manifest.jsonl").read_bytes().splitlines())
    return [Clip(folder / e["audio"], e.get("text", ""), e.get("language")) for e in entries]


def length(path):
    with Audio(path) as audio:
        return audio.expected_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that export_peers.py filled")
    parser.add_argument("folders", type=Path, nargs="+", help="each with a manifest.jsonl")
    parser.add_argument(
        "--systems",
        nargs="+",
        default=["earmark", "onnx-asr"],
        help=f"NAME[:LANGUAGE] of {[*SYSTEMS]}",
    )
    parser.add_argument("--joined", action="store_true", help="join the clips into one file")
    parser.add_argument("--shortest", type=int, metavar="N", help="only the N shortest files")
    options = parser.parse_args()
    # On some machines these pin NumPy to old kernels, which would slow only the peers.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        if variable in os.environ:
            parser.error(f"{variable} would make the comparison unfair. Unset it.")
    clips = [clip for folder in options.folders for clip in clips_in(folder)]
    by_length = sorted(clips, key=lambda clip: length(clip.audio))
    clips = by_length[: options.shortest] if options.shortest else clips
    with tempfile.TemporaryDirectory() as scratch:
        # Loading is not timed, so each system first hears some of the same speech.
        warm_up = Path(scratch, "warm-up.wav")
        write_clip(clips[0].audio, 0, 100, warm_up)
        if options.joined:
            clips = [join_clips(clips, Path(scratch, "joined.wav"))]
        audio = sum(length(clip.audio) for clip in clips)
        print(f"{len(clips)} files, {audio / 60:.1f} minutes, {os.cpu_count()} cores")
        for system in options.systems:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                texts, seconds, peak = process.submit(
                    measure, system, options, clips, warm_up
                ).result()
            scored = [pair for pair in zip(clips, texts, strict=True) if pair[0].text]
            scores = rates(count_errors(*zip(*scored, strict=True)))
            print(
                f"{system:26} {audio / seconds:6.1f}x real time  WER {scores['wer']:6.2f}  "
                f"CER {scores['cer']:6.2f}  peak {peak:5.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
