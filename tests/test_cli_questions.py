"""How answers, mentions and chapters are printed and clipped."""

import json
from dataclasses import replace

import pytest
from helpers import RATE, read_audio, write

from earmark import Answer, Recording
from earmark.cli.quotations import show_hits

SAID = "I teach at Cardiff."
ANSWER = Answer("Cardiff", Recording(1, "a.wav", "in", None, 9), "Ben", 3, 4, 0.9, SAID)


@pytest.mark.parametrize(
    ("changes", "heading"),
    [
        ({}, "Cardiff   a.wav 0:03.0-0:04.0 Ben"),
        ({"doubtful": True}, "[doubtful] Cardiff   a.wav 0:03.0-0:04.0 Ben"),
        ({"text": SAID, "kind": "sentences"}, "a.wav 0:03.0-0:04.0 Ben"),
        ({"text": "Ben", "kind": "speaker"}, "Ben   speaking in a.wav 0:03.0-0:04.0"),
        (
            {"text": "9 mentions", "kind": "count"},
            "9 mentions, the first in a.wav 0:03.0-0:04.0 Ben",
        ),
        ({"english": "Cardiff"}, "[machine English] Cardiff   a.wav 0:03.0-0:04.0 Ben"),
    ],
)
def test_each_kind_of_answer_is_quoted_once(archive, capsys, changes, heading):
    show_hits(archive, [replace(ANSWER, **changes)])
    assert capsys.readouterr().out == f'{heading}\n  "{SAID}"\n'


def test_quotations_that_answer_together_say_so(archive, capsys):
    show_hits(archive, [replace(ANSWER, text=SAID, kind="several")] * 2)
    assert capsys.readouterr().out.startswith("These 2 quotations answer it together.\n\na.wav")


@pytest.mark.models
def test_all_gives_the_total_in_time_order(cli, tmp_path):
    many = " ".join(f"Ferry {n} was late." for n in range(12))
    cli("add", write(tmp_path / "2024-05-01.txt", many))
    cli("add", write(tmp_path / "2023-01-09.txt", "One ferry hit another ferry."))
    lines = cli("search", "--all", "ferry")[1].splitlines()
    assert lines[0] == "14 mentions in 2 recordings." and len(lines) == 1 + 13 * 3
    assert lines[2].startswith("ferry (2 times)   2023-01-09.txt")
    assert "These are the first 3." in cli("search", "--all", "ferry", "--top", 3)[1]
    found = json.loads(cli("search", "--all", "ferry", "-late", "--json")[1])
    assert (found["total"], found["recordings"][0]["mentions"], len(found["mentions"])) == (2, 2, 2)
    assert "--all" in cli("search", '"ferry"')[2]
    assert cli("search", "--all", "tram")[1].startswith("No mentions.")


@pytest.mark.models
def test_overview_and_a_clip_of_the_whole_quotation(cli, archive, river, tmp_path):
    (chapter,) = archive.overview(river, chapters=1)
    out = " ".join(cli("overview", "river-road", "--chapters", 1)[1].split())
    assert out.startswith(f"1. {chapter.key_terms[0]}") and chapter.quotation.text in out
    asking, clip = ("ask", "Who closed the bridge?", "--clip"), tmp_path / "a.wav"
    sentence = archive.transcript(river).segments[2]
    assert cli(*asking, clip)[0] == 0 and len(read_audio(clip)) < 2.5 * RATE
    assert cli(*asking, clip, "--whole")[0] == 0
    seconds = len(read_audio(clip)) / RATE
    assert seconds == pytest.approx(sentence.end - sentence.start + 0.5, abs=0.05)
