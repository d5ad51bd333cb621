"""One odd value in a transcript costs that file, and nothing else."""

import json

import pytest
from helpers import write

import earmark
from earmark import Segment, Transcript, Word

ODD = [10**400, 1e308, float("nan"), -1, "\ud83d", [1], {"a": 1}, True, "", None]


@pytest.mark.parametrize("value", ODD, ids=range(len(ODD)))
def test_any_value_in_any_field_is_refused_or_can_be_written(tmp_path, value):
    word = {"word": "Go.", "start": 0, "end": 1, "probability": 1, "without_list": "Goa."}
    segment = {"text": "Go.", "start": 0, "end": 1, "speaker": "A", "translation": "Go."}
    segment |= {"language": "de", "understood": True, "words": [word]}
    document = {"segments": [segment], "duration": 1, "language": "de", "words": [], "text": "Go."}
    for part in (document, segment, word):
        for field, usual in list(part.items()):
            part[field] = value
            path = write(tmp_path / "odd.json", json.dumps(document))
            part[field] = usual
            try:
                transcript = earmark.read_transcript(path)
            except earmark.EarmarkError as error:
                assert str(path) in str(error) and len(str(error).encode(errors="replace")) < 400
                continue
            times = [transcript.duration, *(t for w in transcript.words for t in (w.start, w.end))]
            assert all(time is None or 0 <= time <= 1 for time in times)
            assert "Go." in json.loads(earmark.render(transcript, "json").encode())["text"]


def test_what_a_name_list_changed_survives_json(tmp_path):
    segment = Segment.of([Word("Ask", 0, 1, 1), Word("Cole.", 1, 2, 0.5, "coal.")], "en")
    earmark.write_transcript(Transcript((segment,), 2), tmp_path / "a.json")
    (read,) = earmark.read_transcript(tmp_path / "a.json").segments
    assert read == segment and read.without_list == "Ask coal."
