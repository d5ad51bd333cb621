import json
import os
import random
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

import earmark
from earmark.core.errors import InputError
from earmark.lab.data.conversations import read_conversations
from earmark.lab.evaluation.chapters import errors, evaluate
from earmark.lab.training.chapters import train
from earmark.questions.chapters.borders import borders
from earmark.questions.chapters.talk import Talk
from earmark.questions.chapters.weights import shipped
from earmark.text.excerpt import Excerpt

SUBJECTS = [
    "cholera clinic nurses vaccine patients chlorine fever",
    "bridge lorries diesel asphalt ferry convoy potholes",
    "harvest maize fertiliser drought cattle granary seedlings",
]


def turns(sizes, seed=0):
    """So many sentences on each subject in turn, with an idle remark after each."""
    pick = random.Random(seed).sample
    for subject, size in zip(SUBJECTS * 9, sizes, strict=False):
        for _ in range(size):
            yield (
                "Ana",
                "We talked about the {} and the {} and then the {} too.".format(
                    *pick(subject.split(), 3)
                ),
            )
            yield "Ben", "Um, yeah, okay."


def transcript_of(said, language="en"):
    segments = (
        replace(earmark.Segment.spread(text, n, n + 1), speaker=speaker, language=language)
        for n, (speaker, text) in enumerate(said)
    )
    return earmark.Transcript(tuple(segments))


def add(archive, folder, transcript):
    earmark.write_transcript(transcript, folder / "talk.json")
    return archive.add(folder / "talk.json").recordings[0]


def test_pk_and_window_diff():
    assert errors([50], [50], 100) == (0, 0)
    assert errors([50], [], 100) == pytest.approx((25 / 75, 25 / 75))
    assert errors([50], [50, 51], 100) == pytest.approx((1 / 75, 25 / 75))


@pytest.mark.parametrize("language", ["en", "sw"])
def test_borders_follow_the_subject(language):
    talk = Talk(Excerpt(transcript_of(turns([30, 70, 40]), language)))
    assert borders(talk, shipped(), 3) == pytest.approx([0, 60, 200, 280], abs=8)


@pytest.mark.parametrize("sentences", [1, 2, 5, 40])
@pytest.mark.parametrize("count", [None, 1, 2, 100])
def test_chapters_cover_a_recording_of_any_length(sentences, count):
    talk = Talk(Excerpt(transcript_of([(None, "No " * 12 + "no.")] * sentences)))
    found = borders(talk, shipped(), count)
    assert found == sorted(set(found)) and (found[0], found[-1]) == (0, sentences)
    assert len(found) - 1 <= (count or 2)


@pytest.mark.slow
def test_hours_on_one_subject_are_still_divided():
    talk = Talk(Excerpt(transcript_of(turns([1200, 100, 100, 100, 100]))))
    places = talk.starts[borders(talk, shipped())]
    assert max(b - a for a, b in pairwise(places)) <= 10_000


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:lbfgs failed to converge")
def test_trained_weights_beat_equal_chapters(tmp_path):
    lines = []
    for seed in range(5):
        sizes = random.Random(seed).sample([12, 20, 45], 3)
        firsts = [2 * sum(sizes[:n]) for n in range(4)]
        said = [{"speaker": who, "content": text} for who, text in turns(sizes, seed)]
        topics = [{"topic": "it", "turns": [[a, b - 1]]} for a, b in pairwise(firsts)]
        lines.append(json.dumps({"turns": said, "topics": topics, "questions": []}))
    (tmp_path / "meetings.jsonl").write_text("\n".join(lines))
    *seen, unseen = read_conversations(tmp_path / "meetings.jsonl")
    *_, found, equal = evaluate([unseen], train(seen))
    assert found["pk"] < equal["pk"] / 2


@pytest.mark.slow
@pytest.mark.skipif("EARMARK_TEST_DATA" not in os.environ, reason="needs the public test data")
def test_real_meetings_are_cut_better_than_into_equal_parts(cli):
    path = Path(os.environ["EARMARK_TEST_DATA"], "qa/meetings.jsonl")
    found, equal, *_ = json.loads(cli("eval", "chapters", path, "--json")[1])
    assert found["chapters"] == equal["chapters"] and found["pk"] < equal["pk"] * 0.75


@pytest.mark.models
def test_each_chapter_has_its_own_terms_and_a_real_quotation(archive, tmp_path):
    transcript = transcript_of(turns([20, 30, 20]))
    recording = add(archive, tmp_path, transcript)
    chapters = archive.overview(recording, chapters=3)
    assert (chapters[0].start, chapters[-1].end) == (0, 140)
    assert all(one.word_range[1] == other.word_range[0] for one, other in pairwise(chapters))
    for chapter, subject in zip(chapters, SUBJECTS, strict=True):
        assert len(chapter.key_terms) == 5 and set(chapter.key_terms) <= set(subject.split())
        quoted = chapter.quotation
        assert (quoted.speaker, quoted.recording) == ("Ana", recording)
        assert chapter.start <= quoted.start < quoted.end <= chapter.end
        assert quoted.text.split() == [w.text for w in transcript.words[slice(*quoted.word_range)]]
    with pytest.raises(InputError):
        archive.overview(recording, chapters=0)


@pytest.mark.models
@pytest.mark.parametrize(
    ("language", "text", "wanted", "unwanted"),
    [
        ("de", "Äh, also ja. Das Hochwasser hat die Brücke zerstört.", "Hochwasser", "Äh also hat"),
        ("zh", "嗯，那个。我们的医院没有疫苗了，所以需要疫苗。", "疫苗", "嗯 那个 我们 所以"),
    ],
)
def test_a_minute_in_another_language_is_one_chapter(
    archive, tmp_path, language, text, wanted, unwanted
):
    (chapter,) = archive.overview(add(archive, tmp_path, transcript_of([(None, text)], language)))
    assert wanted in chapter.key_terms and wanted in chapter.quotation.text
    assert not any(word in term for word in unwanted.split() for term in chapter.key_terms)
