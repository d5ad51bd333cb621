"""Search and answers on text that a recogniser got wrong."""

import pytest
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import earmark
from earmark import Archive
from earmark.models.catalogue import READER
from earmark.models.store import prepare
from earmark.questions.reader_input import Prompter
from earmark.text.phonemes import phonemes
from earmark.text.soundalikes import sounds_like

RECORDINGS = {
    "inventors.txt": "thomas edison was born in ohio. nick cola tesla was born in the village of "
    "smiling and came to new york in eighteen eighty four. westinghouse came from schenectady.",
    "prices.txt": "in nineteen fifty two bread cost four pence. in nineteen fifty three, five.",
    "weather.txt": "The winter was long, and the lake stayed frozen until April.",
    "moscow.txt": "Вчера Михаил Горбачёв приехал в город и долго говорил с рабочими завода.",
    "village.txt": "昨天黎伟来到了村子里，看望了老人。",
    "school.txt": "昨天张明来到了学校里，看望了孩子。",
}


@pytest.fixture(scope="module")
def misheard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misheard")
    with Archive(folder / ".archive") as archive:
        archive.add([write(folder / name, text) for name, text in RECORDINGS.items()])
        yield archive


@pytest.mark.models
@pytest.mark.parametrize(
    ("query", "name", "heard"),
    [
        ("Nikola Tesla", "inventors.txt", "nick cola tesla"),
        ("1953", "prices.txt", "nineteen fifty three"),
        ("Gorbachev", "moscow.txt", "Горбачёв"),
        ("李伟", "village.txt", "黎伟"),
    ],
)
def test_a_hit_says_what_it_matched_by_sound(misheard, query, name, heard):
    best = misheard.search(query)[0]
    assert (best.recording.name, best.sounds_like) == (name, ((heard, query),))


@pytest.mark.models
def test_the_command_shows_the_match(misheard, cli):
    _, out, _ = cli("search", "Nikola Tesla", "--top", 1, "--archive", misheard.folder)
    assert '"nick cola tesla" sounds like "Nikola Tesla"' in out


@pytest.mark.models
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When did Nikola Tesla come to New York?", "eighteen eighty four"),
        ("Who came to New York in 1884?", "nick cola tesla"),
        ("What did bread cost in 1952?", "four pence"),
    ],
)
def test_misheard_words_are_still_answered_verbatim(misheard, question, expected):
    assert misheard.ask(question)[0].text == expected
    text = RECORDINGS["inventors.txt"] + " " + RECORDINGS["prices.txt"]
    assert earmark.answer(question, text).text == expected


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("fifteen boats", "fifty boats sank"),
        ("1952", "in nineteen fifty three"),
        ("1,200", "about 1,300 came"),
        ("Austria", "She moved to Australia."),
        ("Iran", "the war in Iraq"),
        ("supply", "the supplies ran out"),
        ("Tesla", "Tesla met test law"),
    ],
)
def test_a_different_word_is_not_taken_for_a_mishearing(query, text):
    assert sounds_like(query, text) == ()


def test_pronunciations_are_listed_or_guessed():
    assert phonemes("knight") == phonemes("night") == "nIt"
    assert phonemes("zeephoo") == "zEfU"


@pytest.fixture(scope="module")
def prompter():
    return Prompter(Tokenizer.from_file(str(prepare(READER) / "tokenizer.json")))


PIECES = st.sampled_from(
    ["nick cola", "1952", "nineteen fifty two", "İ", "ß", "É", ". ", "  ", "'", "桥"]
)


@pytest.mark.models
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(PIECES | st.text(max_size=6), min_size=1, max_size=12).map(" ".join))
def test_tokens_point_at_the_original_characters_in_order(prompter, passage):
    for _, offsets in prompter("Was Nikola in İzmir in 1952?", passage):
        assert all(0 <= start < end <= len(passage) for start, end in offsets)
        assert offsets == sorted(offsets)


@pytest.mark.models
def test_hits_repeat_no_words(archive, tmp_path):
    text = " ".join(f"Sentence {n} is about the harbour and its boats." for n in range(17))
    archive.add(write(tmp_path / "long.txt", text))
    assert [hit.text for hit in archive.search("harbour")] == [text]
