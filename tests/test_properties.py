"""What holds for any input. Search's and cleaning's own are beside their other tests."""

import numpy as np
import pytest
from helpers import RATE, between, read_audio, silence, srt, write, write_audio
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark import EarmarkError, Segment, Transcript, Word
from earmark.text.terms import terms


def seeded(examples):
    return settings(derandomize=True, deadline=None, max_examples=examples)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@st.composite
def transcripts(draw, texts):
    segments, clock = [], 0
    for _ in range(draw(st.integers(1, 5))):
        words = []
        for text in draw(st.lists(texts, min_size=1, max_size=12)):
            start = clock + draw(st.integers(0, 1500))
            clock = start + draw(st.integers(20, 900))
            words.append(Word(text, start / 1000, clock / 1000))
        segments.append(Segment.of(words, "en"))
    return Transcript(tuple(segments), clock / 1000)


@pytest.mark.models
@seeded(6)
@given(st.lists(st.tuples(*[st.integers(0, n) for n in (30, 240, 30)]), min_size=1, max_size=3))
def test_times_are_ordered_and_inside_the_recording(folder, samples, tenths):
    parts = [
        np.append(silence(pause / 10), between(samples, start / 10, (start + length) / 10 + 1))
        for pause, start, length in tenths
    ]
    path = write_audio(folder / "a.wav", np.concatenate(parts))
    heard = earmark.transcribe(path, language="en")
    assert heard.duration == pytest.approx(sum(map(len, parts)) / RATE)
    for spans in (heard.segments, heard.words):
        times = [0, *(time for span in spans for time in (span.start, span.end)), heard.duration]
        assert times == sorted(times)


@pytest.fixture(scope="module")
def recordings(folder, samples):
    codecs = {"mp3": "libmp3lame", "aac": "aac", "ogg": "libopus", "ts": "mp2", "flac": "flac"}
    codecs |= {"wav": "pcm_s16le", "webm": "libopus", "m4a": "aac"}
    return {
        kind: write_audio(folder / f"whole.{kind}", samples[: 6 * RATE], codec).read_bytes()
        for kind, codec in codecs.items()
    }


@seeded(150)
@given(st.data())
def test_any_damage_gives_sound_or_a_reason(folder, recordings, data):
    kind = data.draw(st.sampled_from(list(recordings)))
    whole = recordings[kind]
    first = data.draw(st.integers(0, 200) | st.integers(0, len(whole)))
    last = first + data.draw(st.integers(0, 8) | st.integers(0, len(whole)))
    (folder / f"a.{kind}").write_bytes(whole[:first] + data.draw(st.binary()) + whole[last:])
    try:
        assert np.isfinite(read_audio(folder / f"a.{kind}")).all()
    except EarmarkError as error:
        assert f"a.{kind}" in str(error) and "\n" not in str(error)


AWKWARD = ["<i>", "R&D", "&amp;", "-->", "{\\an8}", "\\N", "12", "NOTE", "é", "桥", "Yes.", "a:"]


@seeded(100)
@given(
    transcripts(st.sampled_from(AWKWARD) | st.text("abZ", min_size=1, max_size=9)),
    st.sampled_from(["json", "srt", "vtt", "txt"]),
)
def test_exports_come_back_as_they_were(folder, transcript, format):
    text = earmark.render(transcript, format)
    back = earmark.read_transcript(write(folder / f"a.{format}", text))
    assert "".join(back.text.split()) == "".join(transcript.text.split())
    if format == "json":
        assert back == transcript
    elif format != "txt":
        assert back.segments[0].start == transcript.segments[0].start
        assert back.segments[-1].end >= transcript.segments[-1].end


@seeded(40)
@given(transcripts(st.sampled_from("um, uh the the I I mean no, went home. Tuesday 5".split())))
def test_cleaning_a_transcript_only_deletes_words(transcript):
    said = iter((terms(word.text), word.start, word.end) for word in transcript.words)
    for word in earmark.clean(transcript).transcript.words:
        assert (terms(word.text), word.start, word.end) in said


@pytest.fixture(scope="module")
def harbour(folder):
    with earmark.Archive(folder / "archive") as archive:
        archive.add(srt(folder / "quay.srt", (1, 4, "The harbour was paid for by the union.")))
        yield archive


PIECES = st.sampled_from([*"\"'*()^:-%?\0\ud800 ", "NEAR(", " OR ", "Who paid", "um", "</s>", "he"])


@pytest.mark.models
@seeded(40)
@given(st.lists(PIECES | st.characters(), max_size=12).map("".join))
def test_any_question_is_safe(harbour, question):
    try:
        answers = harbour.ask(question, abstain=False)
    except EarmarkError as error:
        assert "no words" in str(error)
    else:
        assert answers
        assert all(1 <= answer.start <= answer.end <= 4 for answer in answers)
