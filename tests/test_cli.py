import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import RATE, SCRIPT, command, write, write_audio

import earmark
from earmark.cli.parser import build

DOCS = Path(__file__).parent.parent / "docs"


def test_demo(cli):
    status, out, _ = cli("demo")
    assert status == 0
    assert "district engineer   river-road.wav 0:09." in out


def test_from_adding_to_removing(cli, tmp_path):
    assert cli("add", earmark.SAMPLE, "--source", "field", "--date", "2024-03-05")[0] == 0
    assert "river-road.wav  field   2024-03-05  0:28." in cli("list")[1]
    answers = json.loads(cli("ask", "When will the repairs be finished?", "--json")[1])
    assert (answers[0]["text"], answers[0]["recording"]["date"]) == ("April", "2024-03-05")
    assert "No answer found. The nearest passages:\nriver-road" in cli("ask", "Who is Plato?")[1]
    assert cli("search", '"old mill"', "--clip", tmp_path / "mill.mp3")[0] == 0
    assert (tmp_path / "mill.mp3").stat().st_size > 10_000
    assert cli("export", "river-road", "--format", "vtt")[1].startswith("WEBVTT\n\n00:00:00.")
    assert cli("remove", "1", "nobody")[0] == 1
    assert cli("remove", "1")[0] == 0
    assert json.loads(cli("list", "--json")[1]) == []


def test_transcribe_goes_past_a_bad_file_and_keeps_namesakes_apart(cli, tmp_path, samples):
    files = [write_audio(tmp_path / day / "a.wav", samples[: 3 * RATE]) for day in ("mon", "tue")]
    arguments = (
        "transcribe",
        write(tmp_path / "bad.wav", ""),
        *files,
        "-f",
        "srt",
        "-o",
        tmp_path / "out",
    )
    status, out, err = cli(*arguments)
    assert (status, out) == (1, "")
    assert "bad.wav is empty" in err
    assert sorted(os.listdir(tmp_path / "out")) == ["mon-a.wav.srt", "tue-a.wav.srt"]
    assert "would be overwritten" in cli(*arguments)[2]


def test_transcribe_never_writes_over_a_recording(cli, tmp_path):
    first, second = (shutil.copy(earmark.SAMPLE, tmp_path / name) for name in ("a.wav", "b.wav"))
    for target in (first, second):
        assert cli("transcribe", first, "-f", "txt", "-o", target)[0] == 1
        assert target.read_bytes() == earmark.SAMPLE.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ("ask", "Who?"),
        ("transcribe", "missing.wav"),
        ("transcribe", "x" * 300),
        ("export", "1", "-o", "~draft.txt"),
        ("transcribe", earmark.SAMPLE, "--format", "doc"),
        ("add", earmark.SAMPLE, "--date", "5/3/24"),
        ("models", "--download", "nothing"),
        ("transcribe", earmark.SAMPLE, "--device", "abacus"),
        ("demo", "--clip", "answer.doc"),
        ("eval", "asr", earmark.SAMPLE),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(cli, arguments):
    status, out, err = cli(*arguments)
    assert status and not out
    assert err.startswith("earmark: ") and err.count("\n") == 1


def test_output_goes_through_a_link(cli, tmp_path):
    cli("add", write(tmp_path / "a.txt", "The ferry leaves at noon."))
    (tmp_path / "link.txt").symlink_to(write(tmp_path / "real.txt", "old"))
    assert cli("export", "1", "-o", tmp_path / "link.txt")[0] == 0
    assert (tmp_path / "real.txt").read_text() == "The ferry leaves at noon.\n"


def test_transcripts_cannot_steer_the_terminal(cli, tmp_path):
    cli("add", write(tmp_path / "a.txt", "The ferry \x1b[2J leaves [bold]at noon."))
    out = cli("search", "ferry")[1]
    assert "\x1b" not in out and "[bold]" in out


def test_eval_counts_errors(cli, tmp_path):
    entry = {"audio": str(earmark.SAMPLE), "text": SCRIPT.replace("old mill", "very old barn")}
    (row,) = json.loads(
        cli("eval", "asr", write(tmp_path / "m.jsonl", json.dumps(entry)), "--json")[1]
    )
    assert (row["substitutions"], row["deletions"], row["insertions"]) == (1, 1, 0)


def test_help_loads_no_heavy_library():
    started = subprocess.run(
        [sys.executable, "-X", "importtime", *command("--help")[1:]], capture_output=True, text=True
    )
    assert "transcribe" in started.stdout
    assert not {"numpy", "onnxruntime", "rich"} & set(started.stderr.split())


def test_every_command_and_option_is_documented():
    manual = (DOCS / "commands.md").read_text(encoding="utf-8")

    def check(parser):
        for action in parser._actions:
            assert all(o in manual for o in action.option_strings if o not in ("-h", "--help"))
            if isinstance(action.choices, dict):
                for child in action.choices.values():
                    assert child.prog in manual
                    check(child)

    check(build())
