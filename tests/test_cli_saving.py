"""No output replaces a user's own file, and no transcript is lost for want of a place."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from helpers import srt, write

import earmark
from earmark.formats.read import from_text
from earmark.pipeline.stages import Result

SAID = "The ferry leaves at noon."


@pytest.fixture
def recognised(monkeypatch, tmp_path):
    """Stands in for the recogniser. It notes each file, after running what is in `meanwhile`."""

    def process(inputs, _):
        for own in inputs:
            process.files.append(own.audio)
            process.meanwhile()
            yield Result(from_text(SAID))

    process.files, process.meanwhile = [], lambda: None
    monkeypatch.setattr("earmark.pipeline.stages.process", process)
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    return process


@pytest.mark.models
@pytest.mark.parametrize("is_moved", [False, True])
def test_no_command_replaces_a_file_that_a_recording_came_from(cli, tmp_path, is_moved):
    sources = [srt(tmp_path / "talk.srt", (1, 3, SAID)), write(tmp_path / "notes.txt", "It fell.")]
    cli("add", *sources)
    if is_moved:
        sources = [source.rename(tmp_path / f"old-{source.name}") for source in sources]
    before, (subtitles, notes) = [source.read_bytes() for source in sources], sources
    (link := tmp_path / "link.txt").symlink_to(notes)
    for arguments in (
        ("export", "talk", "-o", subtitles),
        ("export", "talk", "-o", link),
        ("incidents", "-o", notes),
        ("clean", "Um, hello.", "-o", notes),
        ("transcribe", earmark.SAMPLE, "-o", subtitles),
    ):
        status, _, message = cli(*arguments)
        assert status == 1 and "would be lost" in message, arguments
    assert [source.read_bytes() for source in sources] == before
    for name in ("talk", "notes"):
        assert cli("export", name, "-o", tmp_path / "copy.txt")[0] == 0


@pytest.mark.parametrize("name", ["talk.srt", "Talk.en.vtt", "talk.wav.txt", "talk.eaf"])
def test_only_its_own_audio_replaces_a_transcript(cli, tmp_path, recognised, name):
    audio = shutil.copy(earmark.SAMPLE, tmp_path / "talk.wav")
    own = write(tmp_path / name, "Corrected by hand.")
    for arguments in (("transcribe", earmark.SAMPLE), ("clean", "Um, hello.")):
        status, _, message = cli(*arguments, "-o", own)
        assert status == 1 and "transcript of talk.wav" in message
    assert own.read_text() == "Corrected by hand." and not recognised.files
    assert cli("transcribe", audio, "-f", "txt", "-o", own)[0] == 0 and SAID in own.read_text()


@pytest.mark.models
def test_the_transcript_of_an_added_recording_is_never_replaced(cli, river, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "river-road.srt", "Corrected by hand.")
    assert "would be lost" in cli("export", 1, "-o", "river-road.srt")[2]
    assert "would be lost" in cli("transcribe", river.audio, "-o", "river-road.json")[2]


def test_an_output_that_cannot_be_written_is_found_before_the_work(
    cli, tmp_path, recognised, monkeypatch
):
    (locked := write(tmp_path / "locked.txt", "Old.")).chmod(0o444)
    for target, cause in (
        (locked, "read-only"),
        (locked / "a.txt", "Cannot write"),
        (tmp_path / "new" / f"{'x' * 300}.txt", "too long"),
    ):
        status, _, message = cli("transcribe", earmark.SAMPLE, "-o", target)
        assert status == 1 and cause in message

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    assert "No space" in cli("transcribe", earmark.SAMPLE, "-o", tmp_path / "a.txt")[2]
    assert not recognised.files and os.listdir(tmp_path) == ["locked.txt"]


def test_transcripts_are_kept_when_their_folder_vanishes(cli, tmp_path, recognised):
    files = [shutil.copy(earmark.SAMPLE, tmp_path / name) for name in ("a.wav", "b.wav")]
    recognised.meanwhile = (tmp_path / "out").touch
    status, _, message = cli("transcribe", *files, "-o", tmp_path / "out")
    kept = [Path(line.split("is kept in ")[1]) for line in message.splitlines()]
    assert status == 1 and [path.name for path in kept] == ["a.txt", "b.txt"]
    assert {path.read_text().strip() for path in kept} == {SAID}


def test_a_transcript_is_printed_when_nowhere_can_be_written(cli, tmp_path, recognised):
    recognised.meanwhile = lambda: [(tmp_path / name).touch() for name in ("out", "home")]
    status, out, _ = cli("transcribe", earmark.SAMPLE, "-o", tmp_path / "out" / "a.docx")
    assert (status, out.strip()) == (1, SAID)
