"""Names found in an archive, and questions that are spoken or about a name."""

import io
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import RATE, between, english, write, write_audio

import earmark
from earmark import Archive, EarmarkError
from earmark.entities import tagger
from earmark.entities.targets import nearest, resolved, unspelled, with_target
from earmark.recognition.decoding.ngrams import ORDER, Ngrams, start_token

RECORDINGS = {
    "founder.txt": "Ignatius Quenneville was born in Montreal in 1902. Ignatius Quenneville "
    "founded the cannery at Tadoussac in 1931.",
    "doctor.txt": "Mara Okafor was born in Lagos in 1950. She works for the Red Cross in Montreal.",
}
QUESTION = "When did Ignatius Quenneville found the cannery at Tadoussac?"


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    with Archive(folder / ".archive") as archive:
        archive.add([write(folder / name, text) for name, text in RECORDINGS.items()])
        yield archive


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoken")
    return lambda text: write_audio(folder / f"{len(text)} s.wav", english(text))


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mara Okafor's team left Lagos.", {"Mara Okafor": "person", "Lagos": "place"}),
        ("then maria lopez flew to nairobi", {"maria lopez": "person", "nairobi": "place"}),
        ("Die Frau traf Hans Weber in München.", {"Hans Weber": "person", "München": "place"}),
        ("Вчера Иван Петров приехал в Москву.", {"Иван Петров": "person", "Москву": "place"}),
        ("他昨天去了北京。", {"北京": "place"}),
        ("We walked home in the rain.", {}),
    ],
)
def test_the_tagger(text, expected):
    assert {text[start:end]: kind for start, end, kind in tagger.load()(text)} == expected


@pytest.mark.models
def test_names_are_counted(people, cli):
    found = {n.name: (n.kind, n.mentions, n.recordings) for n in people.names()}
    assert found["Ignatius Quenneville"] == ("person", 2, 1)
    assert found["Montreal"] == ("place", 2, 2)
    options = ("--archive", people.folder, "--within", "doctor", "--kind", "organisation", "--json")
    assert [row["name"] for row in json.loads(cli("names", *options)[1])] == ["Red Cross"]


@pytest.mark.models
def test_a_removed_recording_leaves_no_names(archive, tmp_path):
    archive.add(write(tmp_path / "a.txt", RECORDINGS["doctor.txt"]))
    assert archive.names()
    archive.remove(1)
    assert archive.names() == []
    assert b"kafor" not in (archive.folder / "earmark.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where was he born?", "Where was Ada born?"),
        ("Who was her father?", "Who was Ada's father?"),
        ("Who met her in Rome?", "Who met Ada in Rome?"),
        ("How long did it take him?", "How long did it take Ada?"),
        ("When did they close?", "When did Ada close?"),
        ("When did Ada sell it?", "When did Ada sell it?"),
        ("What was the IT budget?", "Ada: What was the IT budget?"),
    ],
)
def test_pronouns_mean_the_target(question, expected):
    assert resolved(question, "Ada") == expected


@pytest.mark.models
@pytest.mark.parametrize(("about", "year"), [("Mara Okafor", "1950"), ("Quenneville", "1902")])
def test_asking_about_a_name(people, about, year):
    assert people.ask("In what year were they born?", about=about)[0].text == year


def test_ngram_probabilities_sum_to_one_and_follow_the_text():
    model, opening = Ngrams.of([[1, 2, 3], [1, 2, 4], [5, 3]]), (start_token(ORDER),) * (ORDER - 1)
    for history in (opening, (start_token(ORDER), 1, 2), (9, 9, 9)):
        assert sum(
            model.probability(history, n) for n in range(start_token(ORDER))
        ) == pytest.approx(1)
    assert model.probability((start_token(ORDER), 1, 2), 4) > 10 * model.probability(
        (start_token(ORDER), start_token(ORDER), 5), 4
    )


@pytest.mark.models
def test_a_spoken_question_gets_the_archives_spellings(people, spoken):
    path = spoken(QUESTION)
    assert "Tadoussac" not in earmark.transcribe(path).text
    assert people.hear(path, about="Ignatius Quenneville") == QUESTION
    assert people.hear(path).endswith("Tadoussac?")


@pytest.mark.models
def test_a_spoken_question_about_something_else_is_not_bent(people, samples, tmp_path):
    path = write_audio(tmp_path / "a.wav", between(samples, 13.4, 15.4))
    assert people.hear(path, about="Mara Okafor") == "Where are people staying now?"


@pytest.mark.models
def test_silence_is_no_question(people, tmp_path):
    with pytest.raises(EarmarkError, match="No words were heard"):
        people.hear(write_audio(tmp_path / "a.wav", np.zeros(2 * RATE)), about="Mara Okafor")


@pytest.mark.models
def test_the_command_answers_a_spoken_question(people, spoken, cli):
    options = ("--archive", people.folder, "--about", "Mara Okafor")
    status, out, err = cli("ask", "--audio", spoken("In which city was she born?"), *options)
    assert status == 0 and out.startswith("Lagos") and "Heard: In which city" in err


def test_spelling_and_near_matches():
    assert unspelled("O-K-A-F-O-R") == unspelled("o k a f o r") == "Okafor"
    assert nearest("oak a four", ["Lagos", "Mara Okafor", "Oxford"], 1) == ["Mara Okafor"]


@pytest.mark.models
def test_a_dialogue_by_keyboard_file_and_microphone(people, spoken, cli, monkeypatch):
    class Microphone:
        samplerate = RATE

        def __init__(self, callback, **_):
            callback(english("In which city was she born?")[:, None])

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    device = SimpleNamespace(InputStream=Microphone, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    lines = [f"'{spoken('Ignatius Quenneville.')}'", "yes", "gone.wav", "When was he born?", "new"]
    lines += ["Marker", "no", "o k a f o r", "9", "Number 1, please", "", "", "quit"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
    status, out, err = cli("ask", "--interactive", "--top", 1, "--archive", people.folder)
    assert status == 0 and "gone.wav does not exist" in err and "Choose from 1 to" in err
    assert [line.split()[0] for line in out.splitlines() if line[0] != " "] == ["1902", "Lagos"]


@pytest.mark.models
def test_eval_names_gives_the_papers_rows(cli, tmp_path):
    text = RECORDINGS["founder.txt"]
    asked = {
        "question": QUESTION,
        "answers": [{"text": "1931", "answer_start": text.index("1931")}],
    }
    data = [{"title": "Quenneville", "paragraphs": [{"context": text, "qas": [asked]}]}]
    squad = write(tmp_path / "squad.json", json.dumps({"data": data}))
    rows = json.loads(cli("eval", "names", squad, tmp_path, "--json")[1])
    clean = {row["model"]: row["wer"] for row in rows if row["noise"] == "clean"}
    assert len(rows) == 2 * len(clean) == 16
    assert clean["Earmark"] < clean["no model"]


@pytest.mark.parametrize(
    ("heard", "target", "meant"),
    [
        ("When did mom Khan die?", "Mongke Khan", "When did Mongke Khan die?"),
        ("Who was Okaffer's driver?", "Okafor", "Who was Okafor's driver?"),
        ("Who closed the bridge?", "Okafor", None),
        ("Did she see Beirut?", "Beira", None),
        ("Where did Schumpeter teach?", "Joe Schumpeter", None),
    ],
)
def test_the_name_that_was_agreed_on_is_heard_in_a_question_with_no_pronoun(heard, target, meant):
    assert with_target(heard, target) == (meant or heard)
