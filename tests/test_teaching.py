import json
import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import DATA, RATE, silence, speak, srt, write, write_audio

import earmark
from earmark.cli.main import main
from earmark.formats.name_lists import Name
from earmark.incidents.sound import SoundRelevance
from earmark.models.languages import taught_path
from earmark.models.store import home
from earmark.recognition.networks import encoder_features, w2v_bert
from earmark.recognition.taught import language as shelf
from earmark.recognition.taught.alphabet import Alphabet
from earmark.recognition.taught.kneser_ney import KneserNey
from earmark.recognition.taught.search import search
from earmark.teaching import loop, network, prompts, readings, teacher
from earmark.teaching.knowledge import ngrams_of, summed
from earmark.translation.glossary import Glossary, read_glossary

# A made-up language, which eSpeak NG reads by the rules of Swahili.
WORDS = "mizu nabo telu kasi rumo dapi sela boku nairobi wana tiko lema".split()
GLOSSARY = "mizu = drinking water\nnabo = there is no\ntelu = in\n"
NEWS = "nabo mizu telu nairobi"


def remembered(encode):
    known = {}

    def once(model, samples):
        if samples.tobytes() not in known:
            known[samples.tobytes()] = encode(model, samples)
        return known[samples.tobytes()]

    return once


def lines_of(folder, path, texts):
    """A recording with each text in five seconds of its own."""
    clips = [speak(folder, text, "sw") for text in texts]
    return write_audio(path, np.concatenate([np.pad(c, (0, 5 * RATE - len(c))) for c in clips]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A home of its own, with the models shared."""
    folder = tmp_path_factory.mktemp("taught")
    (folder / "home").mkdir()
    (home() / "models").mkdir(parents=True, exist_ok=True)
    (folder / "home/models").symlink_to(home() / "models")
    chance = random.Random(0)
    for number in range(16):
        text = " ".join(chance.sample(WORDS, 3 + number % 6))
        write_audio(folder / f"readings/{number}.wav", speak(folder, text, "sw"))
        write(folder / f"readings/{number}.txt", text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_HOME", str(folder / "home"))
        # A dozen words in one voice are quickly learned.
        patch.setattr(network, "WIDTH", 64)
        patch.setattr(network, "BATCH_FRAMES", 200)
        patch.setattr(network, "RATE", 4e-3)
        patch.setattr(network, "DISCOUNTED_STEPS", 100)
        patch.setattr(teacher, "LEAST_STEPS", 300)
        patch.setattr(teacher, "IDENTIFIED_CLIPS", 6)
        # So small a network only waits for a second thread.
        patch.setattr(loop, "thread_count", lambda: 1)
        patch.setattr(readings, "LEAST_SECONDS", 10)
        patch.setattr(w2v_bert.W2vBert, "layers", remembered(w2v_bert.W2vBert.layers))
        yield folder


@pytest.fixture(scope="module")
def taught(folder):
    glossary, names = write(folder / "words.txt", GLOSSARY), write(folder / "n.txt", "Nairobi")
    arguments = ["teach", "zuk", folder / "readings", "--glossary", glossary, "--names", names]
    assert main(list(map(str, arguments))) == 0
    return write_audio(folder / "news.wav", np.append(silence(1), speak(folder, NEWS, "sw")))


@pytest.mark.models
def test_from_teaching_to_a_search_hit_and_an_incident(taught, archive):
    assert shelf.load("zuk").report["cer"] < 15
    archive.add(taught, language="zuk", speakers=False)
    (hit,) = archive.search('"mizu telu"')
    assert hit.text == "nabo mizu telu Nairobi"
    words = archive.transcript(1).words
    assert 0.8 < words[0].start < 1.2 < words[1].start < words[2].start < words[3].start < 3
    (frame,) = archive.incidents()
    assert (frame.type, frame.place, frame.located_as) == (
        "Water Supply",
        "Nairobi",
        "Nairobi, Kenya",
    )
    english = archive.transcript(1, translate=True).segments[0].translation
    assert english == "there is no drinking water in Nairobi"


@pytest.mark.models
def test_routing_finds_it_and_leaves_english_alone(taught, transcript):
    assert earmark.transcribe(taught).language == "zuk"
    assert earmark.transcribe(earmark.SAMPLE).text == transcript.text


@pytest.mark.models
def test_what_was_not_understood_is_redone(taught, archive, cli, tmp_path):
    shutil.copy(taught, tmp_path / "a.wav")
    segments = [
        {"start": 0, "end": 0.5, "text": "Listen."},
        {"start": 0.9, "end": 4, "text": "", "understood": False},
    ]
    archive.add(write(tmp_path / "a.json", json.dumps({"segments": segments})))
    assert archive.search('"mizu"') == archive.incidents() == []
    assert cli("redo", "--language", "zuk")[1].startswith("Recordings that gained words: 1")
    assert archive.transcript(1).text == "Listen. nabo mizu telu Nairobi"
    assert archive.recording(1).not_understood == 0
    assert archive.search('"mizu"') and archive.incidents()[0].place == "Nairobi"


@pytest.mark.models
def test_copying_replacing_and_going_back(taught, cli, tmp_path):
    assert cli("teach", "zuk-b", taught_path("zuk"))[0] == 0
    assert cli("teach", "zuk-b", "--text", write(tmp_path / "prose.txt", NEWS))[0] == 0
    assert len(shelf.load("zuk-b").ngrams) == 2
    assert earmark.transcribe(taught, language="zuk-b").text.lower() == NEWS
    cli("teach", "zuk-b", "--undo")
    assert len(shelf.load("zuk-b").ngrams) == 1
    assert "not a taught language" in cli("teach", "zuk-b", write(tmp_path / "x.earmark", "no"))[2]
    assert "not in the letters" in cli("teach", "zuk-b", "--text", write(tmp_path / "r", "вода"))[2]
    kept = taught_path("zuk-b").with_suffix(".last")
    for path in (taught_path("zuk-b"), kept) if os.name == "posix" else ():
        assert path.stat().st_mode & 0o077 == 0
    assert str(kept) in cli("teach", "zuk-b", "--remove")[2]
    assert [entry["code"] for entry in json.loads(cli("teach", "--json")[1])] == ["zuk"]


@pytest.mark.models
@pytest.mark.parametrize("format", shelf.ENCODERS)
def test_a_language_of_each_format_opens_whole(folder, cli, format):
    assert cli("teach", "old", DATA / f"format-{format}.earmark")[0] == 0
    assert shelf.load("old").format == format
    path = write_audio(folder / "old.wav", speak(folder, NEWS, "sw"))
    heard = earmark.transcribe(path, language="old", translate=True)
    cli("teach", "old", "--remove")
    assert heard.segments[0].translation == "there is no drinking water in Nairobi"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows[:3], "too little speech"),
        (lambda rows: [*rows, ("gone.wav", "a")], "gone.wav, which is not there"),
        (lambda rows: [(path, text * 9) for path, text in rows], "does not match its text"),
        (
            lambda rows: [(a[0], b[1]) for a, b in zip(rows, rows[::-1], strict=True)],
            "do not match",
        ),
    ],
)
def test_bad_data_is_named_before_training(folder, cli, tmp_path, spoil, cause, monkeypatch):
    monkeypatch.delattr(teacher, "_frames")
    monkeypatch.setattr(readings, "LEAST_SECONDS", 60)
    rows = [(path, path.with_suffix(".txt").read_text()) for path in folder.glob("readings/*.wav")]
    lines = [f"{path}\t{text}" for path, text in spoil(sorted(rows, key=lambda row: len(row[1])))]
    status, _, error = cli(
        "teach", "zz", write(tmp_path / "t.tsv", "\n".join(["path\tsentence", *lines]))
    )
    assert status == 1 and cause in error


@pytest.mark.parametrize(
    "text", ["ሰላም ለዓለም ቋንቋ", "ᐃᓄᒃᑎᑐᑦ ᓄᓇᕗᑦ", "한국어 말", "ng'ombe ẹ̀kọ́", "नमस्ते दुनिया"]
)
def test_any_script_comes_apart_and_back(text):
    alphabet = Alphabet.of([text])
    assert alphabet.written(alphabet.numbers(text)) == text


@pytest.mark.slow
@pytest.mark.parametrize("format", ["srt", "eaf"])
def test_timed_lines_are_cut_out_and_heard_together(tmp_path, format):
    audio = lines_of(tmp_path, tmp_path / "talk/a.wav", [NEWS] * 3)
    cues = (0, 4, "Nabo mizu, telu Nairobi."), (5, 7.5, f"[Music] {NEWS}"), (10, 13, NEWS)
    transcript = earmark.read_transcript(srt(tmp_path / "a.srt", *cues))
    earmark.write_transcript(transcript, audio.with_suffix(f".{format}"))
    stretches = readings.in_stretches(readings.read_speech(audio.parent))
    assert [own.text for own in stretches] == [f"{NEWS} {NEWS}", NEWS]
    assert stretches[0].seconds == pytest.approx(2 * stretches[1].seconds, abs=0.6)


@pytest.mark.models
def test_a_text_that_is_not_its_recordings_own_is_noticed(taught, folder, caplog):
    language, own = shelf.load("zuk"), readings.read_speech(folder / "readings")
    frames = teacher._frames([reading.samples for reading in own])

    def mismatched(wrong, held):
        texts = [own[at - 1].text if at in wrong else r.text for at, r in enumerate(own)]
        examples = list(map(network.Example, frames, map(language.alphabet.numbers, texts)))
        return teacher.mismatched(language.weights, own, examples, held)

    assert mismatched([], [0, 1]) == set()
    assert mismatched([5], [0, 1]) == {5} and str(own[5].clip.audio) in caplog.text
    for wrong, cause in [(range(16), "Nothing was learned"), (range(6, 16), "does not match")]:
        with pytest.raises(earmark.EarmarkError, match=cause):
            mismatched(wrong, [0, 1])


@pytest.mark.models
def test_a_model_that_is_no_better_is_not_kept(taught, folder, cli, tmp_path, monkeypatch):
    samples, trained = speak(tmp_path, NEWS, "sw"), []
    write_audio(tmp_path / "kin/a.wav", samples)
    write(tmp_path / "kin/a.txt", "Набо мизу телу Наироби.")
    monkeypatch.setattr(network, "train", lambda head, examples, *_: trained.append([*examples]))
    monkeypatch.setattr(teacher, "mismatched", lambda *_: set())
    before = taught_path("zuk").read_bytes()
    more = ["--related", tmp_path / "kin", "--untranscribed", taught]
    status, _, said = cli("teach", "zuk", folder / "readings", *more)
    assert status == 0 and "the old one stays" in said
    assert taught_path("zuk").read_bytes() == before
    assert shelf.load("zuk").alphabet.written(trained[0][-1].units) == NEWS
    assert len(trained[1]) == len(trained[0]) + 1


@pytest.mark.models
def test_corrections_teach_new_words_to_the_other_lines(taught, folder, archive, cli, tmp_path):
    cli("teach", "zuk-c", taught_path("zuk"))
    texts = [f"fujo {word} gavu" for word in WORDS]
    archive.add(lines_of(folder, tmp_path / "a.wav", texts), language="zuk-c", speakers=False)
    assert "fujo" not in archive.transcript(1).text
    for number, text in enumerate(texts[:10]):
        archive.correct(1, number, f"{text.capitalize()}!")
    archive.correct(1, 11, speaker="Ana")
    status, shown, _ = cli("learn", "zuk-c", "--archive", archive.folder, "--json")
    learned, lines = json.loads(shown), archive.transcript(1).segments
    assert status == 0 and learned["kept"] and learned["cer"] < learned["cer_before"] / 2
    assert [line.text for line in lines[:10]] == [f"{text.capitalize()}!" for text in texts[:10]]
    assert [line.text for line in lines[10:]] == texts[10:] and lines[11].speaker == "Ana"
    assert shelf.load("zuk-c").glossary == shelf.load("zuk").glossary
    with pytest.raises(earmark.EarmarkError, match="too few new corrections"):
        archive.learn("zuk-c")
    cli("teach", "zuk-c", "--remove")


@pytest.mark.models
def test_speech_that_was_not_understood_is_typed_and_learned(folder, archive, served, tmp_path):
    chance = random.Random(1)
    texts = [" ".join(chance.sample(WORDS[:3], 3)) for _ in range(12)]
    lines_of(folder, tmp_path / "a.wav", ["Listen.", *texts])
    gaps = [{"start": n, "end": n + 2.5, "text": "", "understood": False} for n in range(5, 65, 5)]
    segments = [{"start": 0, "end": 1, "text": "Listen.", "language": "en"}, *gaps]
    archive.add(write(tmp_path / "a.json", json.dumps({"segments": segments})), speakers=False)
    archive.correct(1, 0, "Listen to this, everybody.")
    for number, text in enumerate(texts[:11], 1):
        archive.correct(1, number, text)
    with pytest.raises(earmark.EarmarkError, match="name the recordings"):
        archive.learn("zuk-d")
    learned = served.http.post("/api/recordings/1/learn", params={"language": "zuk-d"}).json()
    assert learned["kept"] and learned["cer_before"] == 100 and len(learned["redone"]) == 1
    first, *lines = archive.transcript(1).segments
    assert (first.text, first.language) == ("Listen to this, everybody.", "en")
    assert [(line.text, line.language) for line in lines] == [(text, "zuk-d") for text in texts]
    assert "v" not in shelf.load("zuk-d").alphabet.units
    shelf.remove("zuk-d")


def test_the_search_adds_up_the_ways_to_say_a_unit():
    chances = np.log(np.float32([[0.6, 1e-9, 0.4], [0.55, 1e-9, 0.45]]))
    assert [(unit.token, unit.step) for unit in search(chances, None)] == [(2, 1)]
    twice = np.log(np.float32([[0.1, 1e-9, 0.9], [0.9, 1e-9, 0.1], [0.1, 1e-9, 0.9]]))
    assert [unit.step for unit in search(twice, None)] == [0, 2]


def test_ngrams_that_were_made_apart_give_probabilities_that_add_up():
    alphabet = Alphabet.of(WORDS)
    parts = summed(ngrams_of(WORDS[:5], alphabet), ngrams_of(WORDS[3:], alphabet))
    whole = ngrams_of(WORDS + WORDS[3:5], alphabet)
    assert all(map(np.array_equal, parts.tables, whole.tables))
    model, history = KneserNey(parts, len(alphabet.units)), (255, 255, *alphabet.numbers("nairo"))
    chances = [model.probability(history, unit) for unit in range(len(alphabet.units))]
    assert sum(chances) == pytest.approx(1) and alphabet.units[np.argmax(chances)] == "b"


@pytest.mark.models
def test_using_a_language_needs_no_training_library(taught):
    script = (
        "import sys; from earmark.cli.main import main; main(['teach']);"
        "main(['incidents', sys.argv[1], '--language', 'zuk']);"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script, taught], capture_output=True, check=True)
    assert b"Nairobi, Kenya" in run.stdout


def test_a_syllabary_shares_its_parts_and_takes_in_a_related_language():
    alphabet = Alphabet.of(["ልልል ላ ሚ ም"])
    assert len(alphabet.units) == 2 + 4
    assert alphabet.written(alphabet.numbers("ሊማ")) == "ሊማ"
    assert Alphabet.of(["шаҳар сув"]).transliterated("Shahar suv!") == "шаҳар сув"


def test_prompts_fit_the_time_and_favour_new_sounds_and_names():
    dull = [f"Aba baba {'ab ' * count}aba baba." for count in range(1, 30)]
    wanted = ["Quick zephyrs vex Jim now.", "Aba baba Bab aba baba."]
    chosen = prompts.choose(
        "\n".join([*dull, *wanted, "It has 12 digits in it."]), [Name("Bab")], 0.25
    )
    assert [sentence for sentence, _ in chosen[:2]] == wanted
    assert 10 < sum(seconds for _, seconds in chosen) <= 15


def test_a_glossary_from_sentences_copes_with_misheard_words(tmp_path):
    pairs = [
        "the water is bad,amazzi mabi",
        "the food is bad,emmere mabi",
        "we need water,twetaaga amazzi",
        "we need food and water,twetaaga emmere ne amazzi",
    ]
    glossary = Glossary(read_glossary(write(tmp_path / "g.csv", "\n".join(pairs))), [])
    assert [gloss.english for gloss in glossary("amazi xyz nemmere")] == ["water", "food"]


def test_a_glossary_invents_nothing(tmp_path):
    lines = "moto = fire\nvita, mapigano = war\ntulina = we have\n"
    lines += "hatuna maji ya kunywa = we have no drinking water"
    glossary = Glossary(read_glossary(write(tmp_path / "g.txt", lines)), [])
    assert list(glossary("mtoto ana vitabu sita tetulina kunywa")) == []
    found = [gloss.english for gloss in glossary("mapigano hatuna maji ya kunywa")]
    assert found == ["war", "we have no drinking water"]


def test_relevance_that_is_no_better_than_chance_is_not_recommended(cli, tmp_path, monkeypatch):
    features = np.random.default_rng(0).standard_normal((20, 80))
    monkeypatch.setattr("earmark.lab.training.recipes.pooled_features", lambda clips: features)
    for number in range(20):
        write_audio(tmp_path / f"{number % 2}/{number}.wav", np.zeros(RATE, np.float32))
    arguments = "train", "relevance", tmp_path / "0", tmp_path / "1", tmp_path
    assert "no better than chance" in cli(*arguments)[2]
    features[:10] += 2
    assert "--relevance" in cli(*arguments)[2]


@pytest.mark.models
def test_relevance_from_sound_enters_the_confidence(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_EARS_MODEL", "openai/whisper-tiny")
    monkeypatch.setattr(encoder_features, "WINDOW", 4 * RATE)
    for number in range(10):
        for kind, voice in {"relevant": "en+f3", "other": "en+m1"}.items():
            write_audio(
                tmp_path / f"{kind}/{number}.wav", speak(tmp_path, f"Item {number * 37}.", voice)
            )
    assert cli("train", "relevance", tmp_path / "relevant", tmp_path / "other", tmp_path)[0] == 0
    model, sure = tmp_path / "relevance.safetensors", []
    for voice in ("en+f3", "en+m1"):
        samples = speak(tmp_path, "There is no water.", voice)
        assert (SoundRelevance(model)(samples) > 0.5) == (voice == "en+f3")
        write_audio(tmp_path / "a.wav", samples)
        write(tmp_path / "a.srt", "1\n00:00:00,000 --> 00:00:02,000\nThere is no water.\n")
        found = cli(
            "incidents", tmp_path / "a.srt", "--relevance", model, "--json", "--min-confidence", 0.3
        )
        sure.append(json.loads(found[1])[0]["confidence"])
    assert sure[0] > sure[1] + 0.1
