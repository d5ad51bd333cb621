"""With models cached, nothing opens a network connection: not Python, and not native code."""

import json
import shutil
import subprocess
import sys

import pytest
from helpers import command, write

import earmark
from earmark.models.catalog import MODELS
from earmark.models.store import prepare

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


def internet_calls(tmp_path, arguments):
    trace = tmp_path / "trace"
    tracer = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network", "-o", trace]
    subprocess.run([*tracer, *arguments], check=True, capture_output=True)
    return [line for line in trace.read_text().splitlines() if "AF_INET" in line]


def test_the_tracer_sees_a_socket(tmp_path):
    assert internet_calls(tmp_path, [sys.executable, "-c", "import socket; socket.socket()"])


def test_no_command_touches_the_network(tmp_path):
    for model in MODELS:
        prepare(model)
    manifest = write(tmp_path / "m.jsonl", json.dumps({"audio": str(earmark.SAMPLE), "text": "a"}))
    for arguments in [
        ("models", "--download"),
        ("demo",),
        ("transcribe", earmark.SAMPLE),
        ("add", earmark.SAMPLE),
        ("list",),
        ("search", "bridge"),
        ("ask", "Who closed the bridge?", "--clip", tmp_path / "a.wav"),
        ("ask", "--audio", earmark.SAMPLE, "--about", "the engineer"),
        ("names",),
        ("redo",),
        ("speakers",),
        ("teach",),
        ("incidents", "--region", "Kenya"),
        ("clean", "Um, the the bridge."),
        ("export", "1"),
        ("remove", "1"),
        ("eval", "asr", manifest),
    ]:
        assert internet_calls(tmp_path, command(*arguments)) == [], arguments
