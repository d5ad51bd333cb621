import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import write_audio
from serving import Served

import earmark
from earmark.cli.main import main
from earmark.core.sample import sample_audio


@pytest.fixture(autouse=True)
def _away_from_the_users_archive(monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_ARCHIVE", str(tmp_path / "archive"))


@pytest.fixture(scope="session")
def samples():
    return sample_audio()


@pytest.fixture(scope="session")
def transcript():
    return earmark.transcribe(earmark.SAMPLE)


@pytest.fixture(scope="session")
def long_talk(tmp_path_factory, samples):
    """Four minutes, and the transcript that an unbroken `add` gives them."""
    folder = tmp_path_factory.mktemp("long")
    rounds = [samples[n * 111 :] * (1 - n / 20) for n in range(9)]
    path = write_audio(folder / "talk.wav", np.concatenate(rounds))
    with earmark.Archive(folder / "archive") as archive:
        archive.add(path, names=["Okafor"])
        return path, archive.transcript(1)


@pytest.fixture
def archive(tmp_path):
    with earmark.Archive(tmp_path / "archive") as archive:
        yield archive


@pytest.fixture
def served(archive):
    with Served(archive) as served:
        yield served


@pytest.fixture
def river(archive, tmp_path, transcript):
    """The sample with two speakers, added without being heard again."""
    audio = shutil.copy(earmark.SAMPLE, tmp_path / "river-road.wav")
    said = [
        replace(s, speaker=f"Speaker {2 - (n in (0, 3))}")
        for n, s in enumerate(transcript.segments)
    ]
    earmark.write_transcript(replace(transcript, segments=tuple(said)), audio.with_suffix(".json"))
    (recording,) = archive.add(
        audio.with_suffix(".json"), date="2024-03-05", speakers=False
    ).recordings
    return recording


@pytest.fixture
def cli(capsys):
    """Run a command in this process: (status, standard output, standard error)."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return (status, *capsys.readouterr())

    return run
