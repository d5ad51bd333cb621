"""Subtitles, paragraphs and overlaps, as their readers get them."""

import csv
import io
import json
import random
from dataclasses import replace
from itertools import pairwise

import docx
import pympi
import pysubs2
import pytest
from praatio import textgrid

from earmark import Segment, Transcript, read_transcript, render, write_transcript
from earmark.formats.overlaps import overlaps


def said(text, start, end, speaker=None, **fields):
    return replace(Segment.spread(text, start, end), speaker=speaker, **fields)


def cues(*segments, duration=None, **options):
    text = render(Transcript(segments, duration), "srt", **options)
    found = pysubs2.SSAFile.from_string(text)
    return [(cue.start, cue.end, cue.plaintext.replace("\u00a0", " ")) for cue in found]


def saved(tmp_path, transcript, format):
    write_transcript(transcript, tmp_path / f"a.{format}")
    return tmp_path / f"a.{format}"


def words_of(transcript, speaker):
    return [word.text for s in transcript.segments if s.speaker == speaker for word in s.words]


CALL = Transcript(
    (
        said("The bridge on the river road has been closed since Tuesday night.", 0, 4, "Ana"),
        said("Yes, I heard that from my brother.", 2, 4.5, "Bo"),
        said("Take the ferry.", 6, 7, "Ana"),
    )
)


def test_a_short_cue_takes_the_pause_after_it():
    assert cues(said("Yes.", 1, 1.2), said("We left.", 5, 6.5)) == [
        (1000, 2000, "Yes."),
        (5000, 6500, "We left."),
    ]


def test_a_fast_cue_stays_until_it_can_be_read():
    ((start, end, text),) = cues(said("Nobody could have read all of this in time.", 1, 2))
    assert 18 < len(text) / (end - start) * 1000 <= 20


def test_no_cue_outlasts_the_recording():
    assert cues(said("We left.", 0, 2), said("Bye.", 4.7, 4.9), duration=5)[-1][1] == 5000


@pytest.mark.parametrize(
    ("speakers", "text"),
    [
        (("Speaker 1", "Speaker 2"), "- Ready?\n- Yes."),
        ((None, None), "Ready?\nYes."),
        (("Ana", "Ana"), "[Ana]: Ready? Yes."),
        (("Ana", "Bo"), "- [Ana]: Ready?\n- [Bo]: Yes."),
    ],
)
def test_quick_replies_share_a_cue(speakers, text):
    turns = said("Ready?", 0, 0.3, speakers[0]), said("Yes.", 0.4, 0.6, speakers[1])
    ((start, end, shown),) = cues(*turns)
    assert (start, shown) == (0, text) and end >= 1000


def test_srt_names_speakers_when_they_change():
    turns = [said("Go.", 3 * n, 3 * n + 1, f"Speaker {who}") for n, who in enumerate("112")]
    assert [text for *_, text in cues(*turns)] == ["Go."] * 3
    named = [text for *_, text in cues(*turns, speakers=True)]
    assert named == ["[Speaker 1]: Go.", "Go.", "[Speaker 2]: Go."]
    assert "Ana" not in render(CALL, "srt", speakers=False)


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_speech_that_looks_like_a_name_stays_speech(tmp_path, format):
    transcript = Transcript(
        (said("[Bo]: hello", 0, 2), said("Hi.", 4, 5, "Ana"), said("Oh.", 8, 9))
    )
    back = read_transcript(saved(tmp_path, transcript, format))
    assert [(s.speaker, s.text) for s in back.segments] == [
        (s.speaker, s.text) for s in transcript.segments
    ]


@pytest.mark.parametrize(
    ("language", "text", "whole"),
    [
        (
            "ja",
            "今朝は駅前の図書館で友達と自動車の雑誌を読んでから病院に行きました",
            "駅前 図書館 自動車 病院",
        ),
        (
            "zh",
            "今天上午我们在图书馆讨论了政府关于医院和学校的问题然后回到办公室",
            "图书馆 政府 医院 学校",
        ),
    ],
)
def test_chinese_and_japanese_break_between_words(language, text, whole):
    for shift in range(12):
        spoken = "1" * shift + text * 3
        shown = "\n".join(text for *_, text in cues(said(spoken, 0, 20, language=language)))
        assert shown.replace("\n", "") == spoken
        assert [shown.count(word) for word in whole.split()] == [3] * 4


def conversation(chance, speakers):
    """Each speaker keeps their own time, so they often talk at once."""
    segments = []
    for speaker in speakers:
        clock = 0
        for _ in range(8):
            count = chance.choice([1, 1, 2, 6, 12, 30])
            text = " ".join("x" * chance.randint(1, 6) + str(n) for n in range(count)) + "."
            start = clock + chance.uniform(0, 8)
            clock = start + count * chance.uniform(0.25, 0.5)
            segments.append(said(text, round(start, 3), round(clock, 3), speaker))
    return Transcript(tuple(sorted(segments, key=lambda segment: segment.start)))


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_any_conversation_fits_and_keeps_each_speakers_words(tmp_path, format):
    lengths = []
    for seed in range(12):
        speakers = ["Ana", "Dr Bo Li", "Maria del Carmen Fernandez de la Vega"][: 2 + (seed > 9)]
        transcript = conversation(random.Random(seed), speakers)
        path = saved(tmp_path, transcript, format)
        shown = pysubs2.load(str(path))
        assert all(a.end <= b.start for a, b in pairwise(shown))
        for cue in shown:
            lines = cue.plaintext.split("\n")
            assert len(lines) <= 2 and max(map(len, lines)) <= 42 and 0 < cue.duration <= 7000
        lengths += [cue.duration for cue in shown]
        back = read_transcript(path)
        assert len(back.words) == len(transcript.words)
        assert all(words_of(back, who) == words_of(transcript, who) for who in speakers[:2])
    assert sum(length < 800 for length in lengths) <= 0.02 * len(lengths)


def test_captions_that_overlap_keep_their_order_and_get_no_note():
    first, second = "one two three four five six seven eight nine ten " * 3, "and the rest"
    shown = " ".join(text for *_, text in cues(said(first, 0, 12), said(second, 3, 14)))
    assert shown.split() == f"{first} {second}".split()


def test_captions_of_one_word_are_joined_and_stay_in_time():
    shown = cues(*(said(f"word{n}", n * 0.3, n * 0.3 + 0.3) for n in range(100)))
    for start, end, text in shown:
        assert end - start >= 1000 and abs(start - 300 * int(text.split()[0][4:])) <= 500


def test_only_words_that_sound_together_overlap():
    assert [bool(spans) for spans in overlaps(CALL.segments)] == [True, True, False]
    paused = Segment.of([*said("We", 0, 1).words, *said("left.", 2.5, 3).words])
    assert overlaps([replace(paused, speaker="Ana"), said("Mm.", 1.2, 2, "Bo")]) == [[], []]


def test_two_channels_overlap_though_they_have_no_speakers():
    heard = [Segment.of(replace(w, confidence=1) for w in s.words) for s in CALL.segments]
    assert [bool(spans) for spans in overlaps(heard)] == [True, True, False]
    assert any(text.count("- ") == 2 for *_, text in cues(*heard))


@pytest.mark.parametrize("format", ["txt", "srt", "vtt", "json"])
def test_an_overlap_is_marked_and_does_not_come_back_as_words(tmp_path, format):
    later = [said("Go on.", 9 + 3 * n, 10 + 3 * n, "Bo") for n in range(3)]
    transcript = Transcript((*CALL.segments, *later))
    path = saved(tmp_path, transcript, format)
    assert path.read_text().count('"overlap": true' if format == "json" else "[overlap]") == 2
    back = read_transcript(path)
    assert all(words_of(back, who) == words_of(transcript, who) for who in ("Ana", "Bo"))


def test_tables_and_tiers_mark_overlaps_and_lose_no_words(tmp_path):
    rows = csv.DictReader(io.StringIO(render(CALL, "csv")))
    assert [row["overlap"] for row in rows] == ["yes", "yes", ""]
    assert [s["overlap"] for s in json.loads(render(CALL, "json"))["segments"]][1:] == [True, False]
    grid = textgrid.openTextgrid(str(saved(tmp_path, CALL, "TextGrid")), False)
    eaf = pympi.Eaf(str(saved(tmp_path, CALL, "eaf")))
    for who in ("Ana", "Bo"):
        assert [e.label for e in grid.getTier(f"{who} - words").entries] == words_of(CALL, who)
        listed = eaf.get_annotation_data_for_tier(f"{who} - words")
        assert [text for *_, text in listed] == words_of(CALL, who)
        marks = grid.getTier(f"{who} - overlap").entries
        assert (marks[0].start, marks[-1].end) == pytest.approx((2, 4), abs=0.1)


def test_txt_and_docx_have_a_paragraph_for_each_turn(tmp_path):
    turns = said("Hello.", 1, 2, "Ana"), said("Sit.", 2, 3, "Ana"), said("Thanks.", 65, 66, "Bo")
    assert (
        render(Transcript(turns)) == "[0:01.0]\nAna: Hello.\nAna: Sit.\n\n[1:05.0]\nBo: Thanks.\n"
    )
    assert render(Transcript(turns[:2])) == "Ana: Hello.\nAna: Sit.\n"
    document = docx.Document(saved(tmp_path, Transcript(turns), "docx"))
    assert [paragraph.text for paragraph in document.paragraphs] == [
        "[0:01.0] Ana: Hello. Sit.",
        "[1:05.0] Bo: Thanks.",
    ]
    assert "Bo: [overlap] Yes" in docx.Document(saved(tmp_path, CALL, "docx")).paragraphs[1].text
