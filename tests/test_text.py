"""The pure functions of earmark.text."""

from dataclasses import replace
from itertools import count

from earmark import Segment, Transcript
from earmark.text.excerpt import Excerpt
from earmark.text.sentences import split_at, transcript_sentences


def test_a_sentence_runs_across_cues_and_stops_at_a_speaker_or_a_silence():
    cues = [
        ("Dr. Okafor said. The bridge", 0, 2, "Ana"),
        ("is closed and", 2, 3, "Ana"),
        ("no it is open", 3, 4, "Bo"),
        ("or it was.", 9, 10, "Bo"),
    ]
    talk = Transcript(tuple(replace(Segment.spread(*cue[:3]), speaker=cue[3]) for cue in cues))
    excerpt, found = Excerpt(talk), list(transcript_sentences(talk))
    assert [excerpt.text(*words) for words in found] == [
        "Dr. Okafor said.",
        "The bridge is closed and",
        "no it is open",
        "or it was.",
    ]
    assert [excerpt.sentences(first + 1, first + 2) for first, _ in found] == found


def test_an_endless_stream_is_split_as_it_comes():
    runs = split_at(count(), lambda held, coming: coming % 3 == 0)
    assert [next(runs), next(runs)] == [[0, 1, 2], [3, 4, 5]]
