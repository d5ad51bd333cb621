"""Each export opens again with its text and times, however awkward they are."""

import csv
from dataclasses import replace

import docx
import pympi
import pysubs2
import pytest
from praatio import textgrid

import earmark
from earmark import EarmarkError, Segment, Transcript, write_transcript
from earmark.formats.read import from_text

ODD = '=1+1 <b>"R&D"</b> 张伟'
AWKWARD = Transcript(
    (
        replace(Segment.spread(ODD, 1, 4), speaker='A "B" <C>', language="en"),
        replace(Segment.spread("overlap\x0b p\x00ing", 3, 5), speaker='A "B" <C>', language="en"),
        replace(Segment.spread("no length", 5, 5), speaker="Bo", language="en"),
        Segment("", 6, 7, understood=False),
        replace(Segment.spread("مرحبا بكم", 8, 9), language="ar", translation="Welcome"),
    ),
    10,
)


@pytest.fixture
def exported(cli, river, tmp_path):
    def export(name, *options):
        assert cli("export", 1, "-o", tmp_path / name, *options)[0] == 0
        return str(tmp_path / name)

    return export


def saved(tmp_path, name):
    write_transcript(AWKWARD, tmp_path / name, name="a b.wav")
    return str(tmp_path / name)


@pytest.mark.models
@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_subtitles(exported, transcript, name):
    cues = pysubs2.load(exported(name))
    shown = " ".join(cue.plaintext for cue in cues).replace("-\u00a0", "")
    assert shown.split() == transcript.text.replace("forty", "40").split()


@pytest.mark.models
def test_textgrid(exported, transcript, tmp_path):
    grid = textgrid.openTextgrid(exported("a.TextGrid"), False, reportingMode="error")
    words = sorted(tuple(e) for n in "12" for e in grid.getTier(f"Speaker {n} - words").entries)
    assert words == [(word.start, word.end, word.text) for word in transcript.words]
    grid = textgrid.openTextgrid(saved(tmp_path, "b.TextGrid"), False, reportingMode="error")
    assert grid.validate() and tuple(grid.tiers[0].entries[0]) == (1, 3, ODD)
    assert [entry.label for entry in grid.getTier("Bo - words").entries] == ["no", "length"]


@pytest.mark.models
def test_elan(exported, transcript, tmp_path):
    file = pympi.Eaf(exported("a.eaf", "-f", "ELAN"))
    first = transcript.segments[0]
    assert file.get_annotation_data_for_tier("Speaker 1 - text")[0] == (
        round(first.start * 1000),
        round(first.end * 1000),
        first.text,
    )
    assert file.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./river-road.wav"
    file = pympi.Eaf(saved(tmp_path, "b.eaf"))
    assert file.get_annotation_data_for_tier('A "B" <C> - text')[0][2] == ODD
    assert file.get_annotation_data_for_tier("machine English") == [(8000, 9000, "Welcome")]


@pytest.mark.models
def test_word(exported, transcript, tmp_path):
    title, first, *_ = docx.Document(exported("a.docx")).paragraphs
    assert (title.text, title.style.name) == ("river-road.wav", "Title")
    assert first.text.startswith("[0:00.")
    assert first.text.endswith(f"] Speaker 1: {transcript.segments[0].text}")
    *_, odd, _, gap, arabic, english = docx.Document(saved(tmp_path, "b.docx")).paragraphs
    assert ODD in odd.text and gap.text == "[0:06.0] [not understood]"
    assert arabic.runs[-1].font.rtl and english.text == "[machine English] Welcome"


def test_a_spreadsheet_gets_no_formula(tmp_path):
    with open(saved(tmp_path, "a.csv"), encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["text"], rows[0]["end"], rows[-1]["translation"]) == (f"'{ODD}", "4", "Welcome")


@pytest.mark.models
def test_ctm(transcript):
    rows = [
        line.split(" ") for line in earmark.render(transcript, "ctm", name="a b.wav").splitlines()
    ]
    assert [(r[0], r[1], float(r[2]), r[4], float(r[5])) for r in rows] == [
        ("a_b", "1", word.start, word.text, word.confidence) for word in transcript.words
    ]


@pytest.mark.models
def test_what_cannot_be_written(cli, river, tmp_path):
    assert "Add -o FILE" in cli("export", 1, "-f", "docx")[2]
    for name in ("a.ctm", "a.eaf", "a.TextGrid"):
        with pytest.raises(EarmarkError, match="no times"):
            write_transcript(from_text("Hello."), tmp_path / name)
        assert not (tmp_path / name).exists()
