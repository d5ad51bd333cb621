"""Real voices, from `add` to `ask`. EARMARK_TEST_DATA names the folder of benchmark data.

The error rates of release 0.4.0 stand beside the ceilings, which leave room for other processors.
"""

import json
import os
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from helpers import RATE, read_audio, silence, write_audio

from earmark.lab.evaluation.asr import count_errors, rates
from earmark.teaching.manifests import read_manifest

FOLDER = os.environ.get("EARMARK_TEST_DATA")
pytestmark = [
    pytest.mark.models,
    pytest.mark.skipif(not FOLDER, reason="needs the recordings in EARMARK_TEST_DATA"),
]


def error_rates(clip, transcript):
    return rates(count_errors([clip], [transcript.text]))


def added_in_one_file(archive, path, name, count):
    """The first clips of a set: their transcript, its error rates, and the times of each clip."""
    clips = read_manifest(Path(FOLDER, "speech", name))[:count]
    parts = [np.append(read_audio(clip.audio), silence(0.5)) for clip in clips]
    (recording,) = archive.add(write_audio(path, np.concatenate(parts))).recordings
    transcript = archive.transcript(recording.id)
    whole = replace(clips[0], text=" ".join(clip.text for clip in clips))
    edges = np.cumsum([0, *map(len, parts)]) / RATE
    return transcript, error_rates(whole, transcript), list(pairwise(edges))


def test_a_meeting(archive):
    folder = Path(FOLDER, "speech/meeting")
    (clip,) = read_manifest(folder)
    turns = json.loads((folder / "manifest.jsonl").read_bytes())["segments"]
    (recording,) = archive.add(clip.audio).recordings
    transcript = archive.transcript(recording.id)
    assert transcript.language == "en"
    assert error_rates(clip, transcript)["wer"] < 24  # 20.1
    assert len({segment.speaker for segment in transcript.segments}) in (3, 4, 5)
    for question, expected in [
        ("How long is it until the next meeting?", "half an hour"),
        ("What are the Telewest remote controls made of?", "silver plastic"),
    ]:
        answer, *_ = archive.ask(question)
        (turn,) = (turn for turn in turns if expected in turn["text"])
        assert expected in answer.text
        assert turn["start"] - 0.5 < answer.start < answer.end < turn["end"] + 0.5
    assert archive.ask("Who won the World Cup?") == []


def test_mandarin(archive, tmp_path):
    transcript, errors, times = added_in_one_file(archive, tmp_path / "a.wav", "commonvoice-zh", 4)
    assert transcript.language == "zh"
    assert errors["cer"] < 10  # 5.5
    answer, *_ = archive.ask("美国第二大有线电视运营商仅次于谁？")
    assert "康卡斯特" in answer.text
    assert times[3][0] <= answer.start < answer.end <= times[3][1]


def test_german(archive, tmp_path):
    transcript, errors, times = added_in_one_file(archive, tmp_path / "a.wav", "commonvoice-de", 12)
    assert transcript.language == "de"
    assert errors["wer"] < 8  # 3.2
    answer, *_ = archive.ask("Wann kommt es zur Stichwahl?")
    assert "Mehrheit" in answer.text
    assert times[10][0] <= answer.start < answer.end <= times[10][1]
