"""Cleaning: what goes, what stays, how the gaps are closed, and the commands.

Sentences that test the network must not be taken from training-data/cleaning.
"""

import io
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import DATA, RATE, SCRIPT, english, read_audio, srt, write, write_audio
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark.audio.splicing import FADE_SECONDS, write_without
from earmark.cleaning.features import FILLER, KEEP, REPAIR
from earmark.cleaning.guards import guarded
from earmark.cleaning.mending import mended
from earmark.core.words import join
from earmark.lab.data.labelled import forms_of, read_labelled
from earmark.questions.wording import as_meant

STUMBLE, MEANT = "Um, we we left on Monday, no, Tuesday.", "We left on Tuesday."


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Uh, the the nurse came on Friday, no, Saturday.", "The nurse came on Saturday."),
        (
            "and um we we sold the goats after the drought",
            "and we sold the goats after the drought",
        ),
        (
            "My aunt was, you know, frightened of the soldiers.",
            "My aunt was frightened of the soldiers.",
        ),
        (
            "The lorry brought twelve, sorry, twenty sacks of maize.",
            "The lorry brought twenty sacks of maize.",
        ),
        ("She didn't, she didn't recognise Tomasz.", "She didn't recognise Tomasz."),
        ("Why was, no wait, when was the quarry shut?", "When was the quarry shut?"),
        ("呃，他他把渔船卖给邻居了。", "他把渔船卖给邻居了。"),
        ("so uh i i think the the bridge is closed", "so i think the bridge is closed"),
        ("It was, you know, a long walk.", "It was a long walk."),
        ("There were forty, sorry, fifty families.", "There were fifty families."),
        ("I don't, I don't know Mara.", "I don't know Mara."),
        ("When did, no wait, where did it start?", "Where did it start?"),
        ("嗯，我我觉得这个桥很危险。", "我觉得这个桥很危险。"),
        ("呃我们用用Python写的", "我们用Python写的"),
        ("Ana: Um, hello.\nBo: Hello, uh, Ana.\n\nUm.\n", "Ana: Hello.\nBo: Hello, Ana.\n"),
        ("It is the\nthe bridge [laughs] um, here.", "It is\nthe bridge [laughs] here."),
        ("I had two sons, uh, three daughters.", "I had two sons, three daughters."),
        ("My mother, uh, my father and I left.", "My mother, my father and I left."),
        ("Q. Um, did you go?\nA. Uh, I I went.", "Q. Did you go?\nA. I went."),
        ("We left. [pause] Um.\n\nIt rained.", "We left. [pause]\n\nIt rained."),
        ("Euh, je je crois que le le bac est en panne.", "Je crois que le bac est en panne."),
        (
            "Nous avons vendu la, euh, la barque de mon oncle.",
            "Nous avons vendu la barque de mon oncle.",
        ),
        ("¿Por por qué cerraron la, eh, mina de carbón?", "¿Por qué cerraron la mina de carbón?"),
        ("Ähm, wir wir treffen uns um acht am Hafen.", "Wir treffen uns um acht am Hafen."),
        (
            "Eu comprei um um barco na na feira de domingo.",
            "Eu comprei um barco na feira de domingo.",
        ),
        ("Э-э, мы мы продали лодку в в прошлую субботу.", "Мы продали лодку в прошлую субботу."),
        ("", ""),
    ],
)
def test_stumbles_go(said, meant):
    assert earmark.clean(said).text == meant


@pytest.mark.parametrize(
    "text",
    [
        "Our landlord had had the roof patched twice.",
        "The soup in the camp was really, really thin.",
        "No, no doctor ever visited the island.",
        "Do you know whether the tram still stops in Baden Baden?",
        "Which foreman hired the welder who fixed the crane?",
        "Was the harvest early or late in your valley?",
        "他不吃肉，他吃鱼。",
        "I lost my house, I lost my job, I lost everything.",
        "没有水，没有电，没有吃的。",
        "这不是钱的问题，是人的问题。",
        "金额是五百块，名额只有三个。",
        "记者：你同意吗？\n王：嗯。",
        "You know the baker's daughter. I mean every word. Our well froze over.",
        "We waited and waited and waited. I told her her mother was dead.",
        "We left in May, sorry to say, in June he died. I met Mrs. Oh.",
        "Er war da.",
        "my last name is T U R N E R T U R N E R okay",
        "It is spelled M A L L O Y.",
        "And I really mean that, folks.",
        "They voted for me, for real.",
        "Pray for them, for all our sakes.",
        "什么对经济产生了影响？",
        "We left on Tuesday. We left on Tuesday. They left on Monday.",
        "no no letter ever reached us",
        "Her locker code was nine nine four four oh six.",
        "Dial 3 3 1 8 8 2 for the depot.",
        "It is 5 mm wide, and she went to the ER.",
        "They sailed to Um Qasr in twenty twenty.",
        "奶奶让我尝尝她腌的萝卜。",
        "车牌尾号是六六二九九。",
        "In welchem Jahr sagte Doctor Who, dass er der letzte Herr der Zeit sei?",
        "Ana: the\nBo: the bridge",
        "Wir treffen uns um acht Uhr. Er kommt um neun.",
    ],
)
def test_what_was_meant_stays(text):
    assert earmark.clean(text) == earmark.Cleaned(text, (), ())


DOUBLED = pytest.mark.xfail(reason="a word that is doubled on purpose is cut to one", strict=True)


@pytest.mark.parametrize(
    "line",
    [
        pytest.param(line, marks=[DOUBLED] * ("琢磨琢磨" in line or "à à" in line))
        for line in (DATA / "meaning.txt").read_text(encoding="utf-8").splitlines()
    ],
)
def test_the_meaning_of_sentences_in_no_training_text_is_kept(line):
    """They are model-written, and look like stumbles."""
    assert earmark.clean(line).text == line


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        ("What colour no shape is the new bridge?", "What shape is the new bridge?"),
        ("When did or where did the ferry sink?", "Where did the ferry sink?"),
        ("Who decides who gets a tent?", None),
        ("Which village has no clinic?", None),
        ("Where did the convoy from the coast actually stop?", None),
    ],
)
def test_a_question_is_mended_only_where_it_shows_a_slip(asked, meant):
    assert earmark.clean(asked).text == (meant or asked)


def labelled(text):
    """`_` before a word makes it a filler, and `~` a repair."""
    words = text.split()
    labels = [{"_": FILLER, "~": REPAIR}.get(word[0], KEEP) for word in words]
    return [word.lstrip("_~") for word in words], labels


@pytest.mark.parametrize(
    ("proposed", "allowed"),
    [
        ("I ~did ~not did go", False),
        ("I ~did ~not did not go", True),
        ("we _never went", False),
        ("~I ~lost ~my ~house, I lost my job", False),
        ("it cost ~forty a lot", False),
        ("it cost ~forty _uh five", False),
        ("it cost ~forty ~no fifty", True),
        ("we met ~Okafor the mayor", False),
        ("we met ~Okafor, Okafor", True),
        ("a fee ~when ~no data is sent", False),
        ("we met ~Okafor ~sorry Lindgren", True),
        ("~we ~had ~no ~food we had water", False),
        ("我 ~不 ~去 去 了", False),
        ("我 ~不 不 去 了", True),
    ],
)
def test_negations_numbers_and_names_go_only_if_said_again_or_corrected(proposed, allowed):
    words, labels = labelled(proposed)
    assert (guarded(words, np.eye(3)[labels]) == labels) == allowed


@pytest.mark.parametrize(
    "proposed",
    ["it was race _baiting, you see", "we met ~okafor the mayor", "he ~is ~guilty was there"],
)
def test_a_word_of_substance_stays_while_the_network_doubts(proposed):
    words, labels = labelled(proposed)
    chances = 0.6 * np.eye(3)[labels] + (0.4, 0, 0)
    assert guarded(words, chances) == [KEEP] * len(words)


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ("_Um, the bridge.", "The bridge."),
        ("It fell, _you _know. We left.", "It fell. We left."),
        ("We saw the, _um, bridge.", "We saw the bridge."),
        ("No, _um, one came.", "No, one came."),
        ("Rice, _uh, beans and oil.", "Rice, beans and oil."),
        ('She said _"um, go home."', 'She said "go home."'),
        ('She said "go home, _um."', 'She said "go home."'),
        ("We saw ~the. The bridge.", "We saw the bridge."),
        ("_Um, iPhones sell.", "iPhones sell."),
        ("~I _um we left.", "We left."),
        ("很 好 _啊， 走 吧。", "很好，走吧。"),
    ],
)
def test_gaps_are_closed(cut, expected):
    assert join(mended(*labelled(cut))) == expected


WORDS = ["um,", "Uh", "the", "the", "no,", "I", "went.", "\n", '"so', "嗯，", "我", "5", "-", "[x]"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=40).map(" ".join))
def test_cleaning_only_deletes_and_says_what(text):
    cleaned, left = earmark.clean(text, language="en"), text
    for start, end in reversed(cleaned.removed):
        left = f"{left[:start]} {left[end:]}"
    assert "".join(forms_of(cleaned.text)) == "".join(forms_of(left))


def test_a_long_text_is_cleaned_to_its_end():
    fluent = f"{SCRIPT} "
    assert earmark.clean(f"Um, the the bridge fell. {fluent}" * 50).text == (
        f"The bridge fell. {fluent}" * 50
    )


def cut_among(name):
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [text for _, text in (line.split("\t") for line in lines) if earmark.clean(text).removed]


def test_loan_words_do_not_make_a_sentence_english():
    """Both sets are model-written. The rules were fitted on the first."""
    # One opens with a Spanish "Eh". The rest are made almost wholly of words that English has too.
    assert len(cut_among("other-languages.tsv")) <= 9
    # Spanish is cleaned too, and this line doubles a word.
    assert cut_among("other-languages-unseen.tsv") == ["Poco poco falta para el black friday."]


def test_a_foreign_sentence_stays_among_english_and_when_it_is_labelled_english():
    german = "Das Kick-off Meeting ist um 10."
    assert earmark.clean(f"Um, I left. {german} Uh, why?").text == f"I left. {german} Why?"
    labelled = replace(earmark.Segment.spread(german, 0, 3), language="en")
    assert earmark.clean(earmark.Transcript((labelled,))).text == german
    assert as_meant("Ist das Team Meeting um 10?") == "Ist das Team Meeting um 10?"


def test_other_languages_are_left_with_a_message(cli):
    status, out, err = cli("clean", "Um, I I left. Ik denk dat dat er nog niet bij hoort.")
    assert (
        status == 0
        and out.endswith("dat dat er nog niet bij hoort.\n")
        and "other languages" in err
    )
    assert cli("clean", "--language", "de", "Um acht.")[1] == "Um acht.\n"


def test_text_files_and_standard_input(cli, tmp_path, monkeypatch):
    assert cli("clean", *STUMBLE.split())[1] == f"{MEANT}\n"
    notes = write(tmp_path / "a.txt", STUMBLE)
    assert cli("clean", notes, "--show")[1] == "{Um,} [we + we] left on [Monday, no, + Tuesday].\n"
    result = json.loads(cli("clean", notes, "--json")[1])
    assert [STUMBLE[a:b] for a, b in result["removed"]] == ["Um,", "we", "Monday, no,"]
    assert cli("clean", notes, "-o", notes)[0] == 1 and notes.read_text() == STUMBLE
    assert "Cannot read" in cli("clean", tmp_path / "gone.txt")[2]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(STUMBLE.encode("utf-16"))))
    assert cli("clean")[1] == f"{MEANT}\n"


@pytest.mark.models
def test_subtitles_keep_their_times_and_the_archive_its_words(cli, tmp_path):
    cues = (1, 3, "Um, we went to the"), (3, 5, "the bridge."), (5, 6, "Uh."), (6, 8, "It fell.")
    path = srt(tmp_path / "a.srt", *cues)
    verbatim = earmark.read_transcript(path)
    copy = earmark.clean(verbatim).transcript
    assert copy.text == "We went to the bridge. It fell."
    assert {(w.start, w.end) for w in copy.words} < {(w.start, w.end) for w in verbatim.words}
    assert cli("clean", path, "--show")[1].startswith("{Um,} we went to [the +\nthe] bridge.\n")
    cli("add", write(tmp_path / "b.txt", "Rosa Well: Uh, in Leeds [um, laughs] we met."))
    assert cli("export", "b", "--clean")[1] == "Rosa Well: In Leeds we met.\n"
    cli("add", path)
    assert cli("export", "a", "--clean", "-f", "srt")[1] == cli("clean", path)[1]
    assert "Um, we went" in cli("export", "a")[1] and "Um" not in cli("clean", path)[1]


def test_audio_is_cut_with_no_click(tmp_path):
    tone = 0.5 * np.sin(np.arange(6 * RATE) * 2 * np.pi * 101 / RATE)
    write_without(
        write_audio(tmp_path / "a.wav", tone), [(0, 0.5), (1.9, 2.905)], tmp_path / "b.wav"
    )
    cut = read_audio(tmp_path / "b.wav")
    assert len(cut) == round((6 - 0.5 - 1.005 - FADE_SECONDS) * RATE)
    assert np.abs(np.diff(cut)).max() < 0.03


@pytest.mark.models
def test_a_recording_loses_its_correction(cli, tmp_path):
    said = "The engineer closed the bridge on Monday, sorry, on Tuesday, because it had cracked."
    path, out = write_audio(tmp_path / "a.wav", english(said)), tmp_path / "b.flac"
    meant = forms_of(said.replace("on Monday, sorry, ", ""))
    assert forms_of(cli("clean", path, "--audio-out", out)[1]) == meant
    assert forms_of(earmark.transcribe(out).text) == meant
    assert forms_of(cli("transcribe", path, "--clean")[1]) == meant
    assert cli("clean", path, "--audio-out", path)[0] == 1


@pytest.mark.models
def test_questions_are_cleaned_before_they_are_answered():
    text = "The flood started on Monday. It started in the old town."
    assert "old town" in earmark.answer("when did, no wait, where did it start", text).text
    assert as_meant("When did he, no, where did he die?", "Tesla") == "Where did Tesla die?"
    assert as_meant('Who said "um, the the end"?') == 'Who said "um, the the end"?'


def test_labelled_text_in_each_form(tmp_path):
    lines = [
        "{um} [the + the] bridge",
        '{"tokens": ["um", "the", "the", "bridge"], "labels": [1, 2, 0, 0]}',
        '{"disfluent": "um the the bridge", "original": "The bridge."}',
        '{"disfluent": "the bridge", "original": "A bridge."}',
        "[上{这个} + 上]百万",
    ]
    found = [entry.labels for entry in read_labelled(write(tmp_path / "a.txt", "\n".join(lines)))]
    assert found == [[1, 2, 0, 0], [1, 2, 0, 0], [2, 2, 0, 0], None, [2, 1, 1, 0, 0, 0]]
    with pytest.raises(earmark.EarmarkError, match="Line 2"):
        read_labelled(write(tmp_path / "a.txt", "Fine.\n[the the] bridge"))


@pytest.mark.slow
def test_a_user_teaches_a_pet_word(cli, tmp_path, monkeypatch):
    # So small a network only waits for a second thread.
    monkeypatch.setattr("earmark.teaching.loop.thread_count", lambda: 1)
    things = "bridge road school mill river town market clinic".split()
    lines = (f"We saw the {a} {{innit}} near the {b}." for a in things for b in things)
    training_data, said = (
        write(tmp_path / "a.txt", "\n".join(lines)),
        "They left innit for the farm.",
    )
    assert earmark.clean(said).text == said
    assert cli("train", "cleaner", training_data, tmp_path)[0] == 0
    monkeypatch.setenv("EARMARK_CLEANER", str(tmp_path / "cleaner.onnx"))
    assert earmark.clean(f"Um, {said}").text == "They left for the farm."
    rows = json.loads(
        cli(
            "eval", "cleaner", training_data, "--ablation", training_data, "--passes", "1", "--json"
        )[1]
    )
    assert len(rows) == 14 and rows[0]["f1"] == rows[-1]["f1"] == 100
    monkeypatch.setenv("EARMARK_CLEANER", str(training_data))
    assert "not a cleaner" in cli("clean", said)[2]
