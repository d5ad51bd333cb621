import datetime
import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from helpers import DATA, RATE, srt, write, write_audio

import earmark
from earmark import Archive, EarmarkError, Segment, Transcript
from earmark.archive import carrying, revising
from earmark.archive.changes import differences
from earmark.archive.corrections import with_text
from earmark.core.times import clock
from earmark.incidents.reports import as_table
from earmark.recognition.names.spelling import Speller

WATER = "There is no clean drinking water in Beira."
TALK = f"""Speaker 1: Tell me what you saw on the coast last week.
Speaker 2: We walked for two days with Mara Kafir.
Speaker 2: {WATER}
Speaker 2: Thank you for coming all this way.
"""


def said(*lines):
    """A line is its text, or its text and its correction. Each lasts two seconds in three."""
    segments = []
    for number, line in enumerate(lines):
        text, *typed = [line] if isinstance(line, str) else line
        segment = replace(Segment.spread(text, 3 * number, 3 * number + 2), language="en")
        segments.append(with_text(segment, *typed) if typed else segment)
    return Transcript(tuple(segments))


def ids(recordings):
    return [recording.id for recording in recordings]


@pytest.fixture
def dated(archive, tmp_path):
    names = "20240305_0600", "20240305_0730", "2024-03-05", "undated", "old"
    archive.add([write(tmp_path / f"{n}.txt", f"{WATER} {n}") for n in names], language="en")
    return archive


@pytest.mark.models
def test_details_are_mended_and_no_day_is_invented(dated):
    recording = dated.update("old", name="Nan.txt", source="Tapes", date="1987-06")
    assert recording == dated.recording("tapes/Nan.txt") and recording.id == 5
    assert isinstance(recording.date, datetime.date) and f"{recording.date}" == "1987-06"
    assert '"1987-06"' in as_table(dated.incidents(within=5))
    assert ids(dated.recordings(since="1987-06-20", until="1987-06-21")) == [5]
    assert dated.recordings(since="1987-07", until="1990") == []
    assert str(dated.update(5, date="1987").date) == "1987"
    for wrong in ({"date": "1987-13", "name": "x"}, {"name": " "}, {"source": "a\nb"}):
        with pytest.raises(EarmarkError):
            dated.update(5, **wrong)
    assert dated.update(5, date="") == replace(recording, date=None)


@pytest.mark.models
def test_a_filter_honours_the_time_and_says_what_it_cannot_tell(dated, caplog):
    assert ids(dated.recordings(since="2024-03-05 7:00")) == [2, 3]
    assert "time of day is not known: 1 " in caplog.text
    assert ids(dated.recordings(until=datetime.datetime(2024, 3, 5, 7))) == [1, 3]
    assert {hit.recording.id for hit in dated.search("water", since="2024-03-05T07:00")} == {2, 3}
    assert (dated.undated(since="2024"), dated.undated(until="2024", within=[1, 4])) == (2, 1)
    assert dated.undated() == 0
    with pytest.raises(EarmarkError, match="not a date"):
        dated.recordings(since="2024-03-05 at seven")


@pytest.mark.models
def test_an_edited_transcript_updates_its_recording(archive, tmp_path):
    archive.add(path := write(tmp_path / "talk.txt", TALK), language="en")
    archive.correct(1, 1, "We walked for two days with Mara Okafor.")
    archive.name_speakers(1, {1: "Ben", 2: "Ana"})
    archive.correct(1, 3, speaker="Ben")
    archive.judge(archive.incidents()[0], "confirmed")
    edited = "Speaker 3: This is tape one.\n" + TALK.replace("two days", "three long days")
    added = archive.add(write(path, edited + "Speaker 2: Goodbye.\n"))
    assert (added.recordings, ids(added.updated), ids(archive.recordings())) == ([], [1], [1])
    lines = archive.transcript(1).segments
    assert [line.speaker for line in lines] == ["Speaker 3", "Ben", "Ana", "Ana", "Ben", "Ana"]
    assert lines[2].text == "We walked for three long days with Mara Okafor."
    assert [(f.evidence, f.verdict) for f in archive.incidents()] == [(WATER, "confirmed")]
    assert archive.search('"three long days"') and not archive.search('"two days"')
    assert archive.restore(1, 2).text.endswith("three long days with Mara Kafir.")
    archive.add(moved := path.rename(tmp_path / "moved.txt"))
    assert ids(archive.add(write(moved, TALK)).updated) == [1]


@pytest.mark.models
def test_a_name_that_is_used_again_overwrites_nothing(archive, tmp_path):
    archive.add(path := write(tmp_path / "a/latest.txt", TALK), source="radio")
    first = archive.transcript(1)
    assert archive.add(write(tmp_path / "b/latest.txt", TALK + "Bye."), source="radio").recordings
    assert archive.add(write(path, "The ferry leaves at noon."), source="radio").recordings
    assert archive.transcript(1) == first
    archive.update(1, transcript=write(tmp_path / "retyped.txt", "Quite other words."))
    assert archive.transcript(1).text == "Quite other words."


@pytest.mark.parametrize(
    ("line", "edited", "expected"),
    [
        (("we saw it", "we never saw it"), ["Then we saw it go"], "Then we never saw it go"),
        (("we saw it", "we never saw it"), ["we never saw it"], "we never saw it"),
        (("we saw it", "So we saw it all"), ["we saw it", "More."], "So we saw it all More."),
        (("to Buzi we go", "to Vila Nova we go"), ["to Vila Nova we go"], "to Vila Nova we go"),
        (("no no no rain", "no no rain"), ["no no no rain here"], "no no rain here"),
        (("to Buzi we go", "to Dondo we go"), ["to Bussi", "we go"], "to Dondo we go"),
        (("so so far", "so so so far"), ["so so far off"], "so so so far off"),
        (("a b c d", ""), ["Hello.", "a b c d"], "Hello."),
    ],
)
def test_corrections_and_edits_are_merged(line, edited, expected):
    merged = carrying.onto_edited(said(line), said(*edited))
    assert merged.text == expected and carrying.uncorrected(merged).text == said(*edited).text


def test_an_export_is_not_corrected_twice():
    lines = [("It rained all day then", "It rained all day"), ("we left", "So soon we left")]
    export = said(*(typed for _, typed in lines))
    assert carrying.onto_edited(said(*lines), export) == export


def test_late_subtitles_fill_what_was_not_understood():
    hello, _, bye = said("Hello to you.", "-", "Bye.").segments
    old = Transcript((hello, Segment("", 3, 5, understood=False), bye))
    new = revising.as_late(old, said("Hello to you all.", "Abantu bangi."))
    assert [s.text for s in new.segments] == ["Hello to you all.", "Abantu bangi.", "Bye."]
    assert revising.as_late(old, said("Quite another film.", "Abantu bangi.")) is None


def test_a_corrected_line_outlasts_other_words_and_other_sentence_ends():
    old = said("eins zwei", ("drei vier", "Three, four."), "fünf sechs")
    old = replace(
        old, segments=tuple(replace(s, speaker=n) for s, n in zip(old.segments, "ABA", strict=True))
    )
    words = said("one and two", "tree for", "five six").words
    new, changes = carrying.onto_recognised(old, Transcript((Segment.of(words, "en"),)))
    assert [(s.speaker, s.text) for s in new.segments] == [
        ("A", "one and two"),
        ("B", "Three, four."),
        ("A", "five six"),
    ]
    assert new.segments[1].original.text == "tree for"
    assert [(change.first, change.gained) for change in changes] == [(0, 1), (3, 0), (5, 0)]


@pytest.mark.models
def test_a_recording_is_recognised_and_labelled_again(archive, tmp_path, transcript):
    archive.add(shutil.copy(earmark.SAMPLE, tmp_path), language="en", speakers=1)
    archive.name_speakers(1, {1: "Mara"})
    line = archive.correct(1, 1, "It poured for days.")
    archive.judge(frame := archive.incidents()[0], "dismissed")

    assert ids(archive.redo(1, speakers=2)) == [1]
    assert [speaker.name for speaker in archive.speakers()] == ["Speaker 1", "Mara"]
    archive.correct(1, 2, speaker="Ben")
    speakers = [segment.speaker for segment in archive.transcript(1).segments]

    assert "River Road" in archive.transcript(1).text.title() and "Rivver" not in transcript.text
    assert ids(archive.redo(1, names=["Rivver Roade = river road"], region="Mozambique")) == [1]
    again = archive.transcript(1)
    assert "Rivver Roade" in again.text and [s.speaker for s in again.segments] == speakers
    assert again.segments[1].text == line.text and len(again.segments) == len(transcript.segments)
    judged = [(f.type, f.evidence) for f in archive.incidents(dismissed=True) if f.verdict]
    assert judged == [(frame.type, frame.evidence)]

    (listed,) = archive.from_name_list()
    assert archive.undo_name_list(1, listed.number).text == listed.segment.without_list
    assert "Rivver" not in archive.transcript(1).text and archive.from_name_list() == []
    assert archive.restore(1, listed.number) == listed.segment

    archive.redo(1, speakers=2)
    assert [segment.speaker for segment in archive.transcript(1).segments] == speakers
    with pytest.raises(EarmarkError, match="Name the ones"):
        archive.redo(whole=True)


@pytest.mark.models
def test_typed_words_are_never_recognised_over(archive, river):
    archive.correct(river, 0, "Typed by hand.")
    before = archive.transcript(river).text
    assert archive.redo(river, language="de", whole=True)[0].language == "de"
    assert archive.transcript(river).text == before


@pytest.mark.models
def test_late_subtitles_and_the_damage_of_a_cut_file(archive, tmp_path, samples):
    path = write_audio(tmp_path / "in/talk.wav", samples[: 20 * RATE])
    path.write_bytes(path.read_bytes()[: 2 * 8 * RATE])
    archive.add(path, language="en", speakers=False)
    with Archive(archive.folder) as reopened:
        assert "from 8.0 s" in reopened.recording(1).damage
    recognised = archive.transcript(1)

    earmark.write_transcript(recognised, path.with_suffix(".srt"))
    assert not archive.add(path.parent).updated and archive.transcript(1) == recognised
    archive.redo(1, whole=True)
    stale = srt(path.with_suffix(".srt"), (0, 3, "Tell me what happened on the Rover Road."))
    os.utime(stale, (0, 0))
    assert not archive.add(stale).updated
    assert archive.add(srt(path.with_suffix(".srt"), (0, 3, "Ganz andere Worte hier."))).skipped
    typed = srt(path.with_suffix(".srt"), (0, 3, "Tell me what happened on the Rift Road."))
    assert ids(archive.add(typed).updated) == [1]
    assert [s.text for s in archive.transcript(1).segments] == [
        "Tell me what happened on the Rift Road.",
        *(s.text for s in recognised.segments[1:]),
    ]


@pytest.mark.slow
def test_an_impossible_time_and_a_misread_date_in_an_old_archive(tmp_path):
    shutil.copytree(DATA / "format-4", tmp_path / "old")
    with closing(sqlite3.connect(tmp_path / "old/earmark.sqlite")) as raw, raw:
        raw.execute("UPDATE recordings SET duration = 1e308, date = 'soon' WHERE id = 1")
        raw.execute(
            "UPDATE recordings SET name = '14-06-2023-11-12.wav', date = '2023-11-12' WHERE id = 2"
        )
        raw.execute(
            "UPDATE segments SET end = 1e308, words = json_set(words, '$[0][2]', 1e308) "
            "WHERE recording = 1"
        )
    with Archive(tmp_path / "old") as archive:
        assert (archive.recordings()[0].duration, archive.recordings()[0].date) == (None, None)
        assert str(archive.recording(2).date) == "2023-06-14"
        own = archive.transcript(1)
        assert all(clock(timed.end) for timed in (*own.segments, *own.words))


PARAGRAPHS = [
    "Tell me what you saw on the coast last week.",
    f"Yes. {WATER} The wells are full of mud.",
    "We walked for two days with Mara Kafir. Nobody helped us.",
    "Thank you for coming all this way.",
]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
@pytest.mark.parametrize("is_punctuated", [True, False])
def test_corrections_follow_lines_in_any_order(order, is_punctuated):
    lines = [own if is_punctuated else own.replace(".", "") for own in PARAGRAPHS]
    typed = [own.replace("Kafir", "Okafor").replace("mud", "salt water") for own in lines]
    old = said(*(a if a == b else (a, b) for a, b in zip(lines, typed, strict=True)))
    for version in lines, typed:
        edited = said(*(version[n].replace("two", "three long") for n in order))
        merged = carrying.onto_edited(old, edited, pytest.fail)
        assert [s.text for s in merged.segments] == [
            typed[n].replace("two", "three long") for n in order
        ]


@pytest.mark.parametrize("stranger", ["Yes, that is so.", "Never."])
def test_a_correction_never_lands_on_another_line(stranger):
    a, b, c, d = PARAGRAPHS
    old, lost = said(a, ("Yes.", "Yesterday."), c, stranger, d, b), []
    merged = carrying.onto_edited(old, said(b, a, stranger, d, "Yes.", c), lost.append)
    assert [s.original.text for s in merged.segments if s.original] == ([] if lost else ["Yes."])
    assert stranger in merged.text and (lost or "Yesterday. We walked" in merged.text)


def test_words_that_turn_up_elsewhere_by_chance_have_not_moved():
    old = said("We met at the old mill by night.", "Then all of us went home to sleep.")
    new = said("We met there by night.", "Then all of us went home to sleep at the old inn.")
    assert not any(change.order for change in differences(old, new))


@pytest.fixture
def worked_on(archive, tmp_path):
    archive.add(path := write(tmp_path / "talk.txt", "\n\n".join(PARAGRAPHS)), language="en")
    number = next(n for n, s in enumerate(archive.transcript(1).segments) if "Kafir" in s.text)
    typed = archive.transcript(1).segments[number].text.replace("Kafir", "Okafor")
    archive.correct(1, number, typed, speaker="Ana")
    archive.judge(next(f for f in archive.incidents() if WATER in f.evidence), "dismissed")
    return path


@pytest.mark.models
def test_work_follows_a_moved_paragraph_or_sentence(archive, worked_on):
    apart = [WATER, *(own.replace(f" {WATER}", "") for own in PARAGRAPHS)]
    for lines in PARAGRAPHS[::-1], apart:
        assert ids(archive.add(write(worked_on, "\n\n".join(lines))).updated) == [1]
        now = archive.transcript(1)
        assert now.text == " ".join(lines).replace("Kafir", "Okafor")
        assert {s.speaker for s in now.segments if "Okafor" in s.text} == {"Ana"}
        (judged,) = (f for f in archive.incidents(dismissed=True) if f.verdict)
        assert WATER in judged.evidence and "Okafor" in archive.search("Okafor")[0].text


@pytest.mark.models
@pytest.mark.parametrize("gone", [WATER, "with Mara Kafir."])
def test_an_edit_that_would_lose_work_is_refused(archive, worked_on, gone, caplog):
    before = archive.transcript(1)
    added = archive.add(write(worked_on, "\n\n".join(PARAGRAPHS).replace(gone, "")))
    assert "corrected or judged" in added.failed[0][1]
    assert archive.transcript(1) == before and ids(archive.recordings()) == [1]
    archive.update(1, transcript=worked_on)
    assert gone[:9] not in archive.transcript(1).text and "went with it" in caplog.text


def test_moving_untimed_text_does_not_change_when_it_was_said():
    old = said(*PARAGRAPHS)
    typed = Transcript(tuple(Segment.spread(own, None, None) for own in PARAGRAPHS[::-1]))
    new = revising.as_edit(revising.EDIT_KEEPS, old, typed)
    assert [(s.text, s.start) for s in new.segments] == [(s.text, s.start) for s in old.segments]


@pytest.mark.models
def test_an_export_with_digits_leaves_the_recognised_words(archive, tmp_path):
    archive.add(shutil.copy(earmark.SAMPLE, tmp_path / "talk.wav"), language="en", speakers=False)
    recognised = archive.transcript(1)
    for suffix in "srt", "vtt", "txt":
        earmark.write_transcript(recognised, path := tmp_path / f"talk.{suffix}")
        assert "40" in path.read_text() and "forty" in recognised.text
        assert not archive.add(path).recordings and archive.transcript(1) == recognised
    assert archive.add(write(path, path.read_text().replace("engineer", "mayor"))).updated
    path.unlink()
    second = write(tmp_path / "talk.en.txt", recognised.text.replace("engineer", "nurse"))
    assert "another transcript" in archive.add(second).skipped[-1][1]


@pytest.mark.models
def test_subtitles_that_were_passed_over_are_not_written_over(archive, tmp_path):
    spare = srt(tmp_path / "in/talk.srt", (0, 2, "One two."))
    write(tmp_path / "in/talk.vtt", "WEBVTT\n\n00:00.000 --> 00:02.000\nOne two three.\n")
    assert archive.add(spare.parent, language="en").skipped[0][0] == spare
    with pytest.raises(EarmarkError, match=r"another version of talk\.vtt"):
        archive.protect(spare)
    archive.protect(srt(tmp_path / "in/other.srt", (0, 2, "An export.")))


@pytest.mark.models
def test_a_search_says_when_no_result_has_its_words(cli, tmp_path):
    cli("add", write(tmp_path / "talk.txt", WATER), "--language", "en")
    assert "may be unrelated" in cli("search", "the stock market in Tokyo")[2]
    assert "may be unrelated" not in cli("search", "water in Tokyo")[2]


def test_names_that_differ_by_an_accent_are_two_on_the_list(archive):
    archive.remember_names(["Jose = joe see", "mara okafor", "Zoë"])
    archive.remember_names(["José", "Mara Okafor"])
    with pytest.raises(EarmarkError, match="fits"):
        archive.forget_names("Josè")
    archive.forget_names("Zoe")
    assert archive.name_list() == [("Jose", "joe see"), ("José", None), ("Mara Okafor", None)]
    (line,) = said("We met José and Jose there.").segments
    assert Speller(archive.name_list())(line).text == line.text
    archive.forget_names("JOSE\u0301")
    assert [name.written for name in archive.name_list()] == ["Jose", "Mara Okafor"]


@pytest.mark.models
@pytest.mark.parametrize(("suffix", "codec"), [("wav", "pcm_s16le"), ("flac",) * 2, ("mp3",) * 2])
def test_a_cut_file_is_noticed_although_none_of_it_is_needed(
    archive, tmp_path, samples, suffix, codec
):
    for name in "whole", "cut", "late":
        srt(tmp_path / f"in/{name}.srt", (0, 3, f"This one is {name}."))
        if name == "late":
            archive.add(tmp_path / "in", speakers=False, language="en")
        path = write_audio(tmp_path / f"in/{name}.{suffix}", samples[: 12 * RATE], codec=codec)
        path.write_bytes(
            path.read_bytes()[: path.stat().st_size // {"cut": 2, "late": 3}.get(name, 1)]
        )
    archive.add(tmp_path / "in", speakers=False, language="en")
    assert archive.recording("whole").damage is None
    assert all("stated end at 12." in archive.recording(own).damage for own in ("cut", "late"))
