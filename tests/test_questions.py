import pytest
from helpers import read_audio, srt, write
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark import Archive, EarmarkError
from earmark.formats.read import from_text
from earmark.search.passages import passages
from earmark.text.features import features

FILLER = [
    f"On day {number} we talked about nothing much and went home early." for number in range(60)
]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    write(folder / "radio/2024-03-05.txt", "The ferry leaves at noon. Its captain is Mara Okafor.")
    write(
        folder / "radio/2024-06-01.txt", "The ferry leaves at midnight. The old mills have burned."
    )
    write(folder / "visits/clinic.txt", "The doctor has no more medicine for the children.")
    write(
        folder / "visits/diary.txt",
        " ".join([*FILLER[:40], "Our dog is called Biscuit.", *FILLER[40:]]),
    )
    srt(
        folder / "visits/quay.srt",
        (1, 2, "The harbour was paid for by the"),
        (3, 4, "Danish"),
        (5, 6, "fishing union."),
    )
    with Archive(folder / ".archive") as archive:
        archive.add([earmark.SAMPLE, folder])
        yield archive


@pytest.mark.models
def test_an_answer_has_its_seconds(town, tmp_path):
    best = town.ask("Who closed the bridge?")[0]
    assert best.text.removeprefix("the ") == "district engineer"
    assert best.recording.name == "river-road.wav"
    assert best.context.startswith("On Tuesday") and best.context.endswith("cracked.")
    town.clip(best, tmp_path / "answer.wav")
    assert "district engineer" in earmark.transcribe(tmp_path / "answer.wav").text.lower()
    assert len(read_audio(tmp_path / "answer.wav")) < 2 * 16_000


@pytest.mark.models
def test_a_clip_never_replaces_a_recording(town):
    with pytest.raises(EarmarkError, match="would be lost"):
        town.clip(town.search("bridge")[0], earmark.SAMPLE)


@pytest.mark.models
def test_an_answer_crosses_cues(town):
    best = town.ask("Who paid for the harbour?")[0]
    assert best.text.endswith("Danish fishing union")
    assert best.start <= 3 and best.end == 6


@pytest.mark.models
def test_an_answer_in_overlapping_passages_is_given_once(town):
    assert [answer.text for answer in town.ask("What is the dog called?")] == ["Biscuit"]


@pytest.mark.models
@pytest.mark.parametrize("question", ["Who won the World Cup in 1966?", "How tall is Mount Kenya?"])
def test_abstention(town, question):
    assert town.ask(question) == []
    assert len(town.ask(question, abstain=False)) == 3


@pytest.mark.models
@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({"until": "2024-03"}, "noon"),
        ({"since": "2024-03-06"}, "midnight"),
        ({"within": "2024-06-01.txt"}, "midnight"),
        ({"source": "Radio", "since": "2024", "until": "2024-03-05"}, "noon"),
    ],
)
def test_filters(town, scope, expected):
    assert [a.text.split()[-1] for a in town.ask("When does the ferry leave?", **scope)] == [
        expected
    ]
    assert [expected in hit.text for hit in town.search("ferry", **scope)] == [True]


@pytest.mark.models
def test_an_ambiguous_date_is_refused(town):
    with pytest.raises(EarmarkError, match="year-month-day"):
        town.search("ferry", since="01/02/2024")


@pytest.mark.models
@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("okafor", "2024-03-05.txt"),
        ("physician lacks drugs", "clinic.txt"),
        ("biscuit", "diary.txt"),
        ("oak a four", "2024-03-05.txt"),
    ],
)
def test_search_by_words_and_meaning(town, query, name):
    assert town.search(query)[0].recording.name == name


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("1952 1905 2003", "nineteen fifty two nineteen oh five two thousand three"),
        ("the 1960s 22nd", "the nineteen sixties twenty second"),
        ("$1,200 or 2.5%", "one thousand two hundred dollars or two point five percent"),
        ("007", "zero zero seven"),
    ],
)
def test_numbers_are_compared_as_spoken(written, said):
    assert features(written)["words"] == said.split()


def test_a_misheard_name_sounds_the_same():
    assert features("nick cola tesla")["sounds"] == features("Nikola Tesla")["sounds"] != []


@pytest.mark.models
def test_a_quoted_phrase_is_exact(town):
    (hit,) = town.search("“Old Mill”")
    assert hit.text == "It rained for three days, and the water rose above the old mill."
    assert hit.start == pytest.approx(3.2, abs=0.2)
    assert town.search('"mill old"') == []
    assert len(town.search('"went home early"', top=100)) == len(FILLER)
    assert len(town.search(f'"{" ".join(FILLER[3:9])}"')) == 1


SYNTAX = st.sampled_from([*"'*()^:-+ ,\0桥ß", " NOT ", " OR ", " NEAR("])


@pytest.mark.models
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(SYNTAX | st.characters(exclude_characters='"“”„«»「」'), max_size=9).map("".join))
def test_only_a_pair_of_quotation_marks_is_an_operator(town, noise):
    (hit,) = town.search(f'{noise} "called Biscuit"')
    assert hit.text == "Our dog is called Biscuit."
    assert any("Biscuit" in hit.text for hit in town.search(f'{noise} "Biscuit'))


@pytest.mark.models
@pytest.mark.parametrize("query", ["", " ", '""', "*", "(-)", "\0"])
def test_a_query_with_no_words_is_refused(town, query):
    with pytest.raises(EarmarkError, match="no words"):
        town.search(query)


@pytest.mark.models
def test_answer_from_text_or_a_transcript(transcript):
    question = "Where are the families sleeping?"
    timed, plain = (earmark.answer(question, source) for source in (transcript, transcript.text))
    assert timed.text == plain.text and timed.text.endswith("primary school")
    assert (plain.start, plain.recording) == (None, None)
    assert timed.end == pytest.approx(18.8, abs=0.2)
    assert earmark.answer("Who painted the Mona Lisa?", transcript) is None
    assert earmark.answer("Who painted the Mona Lisa?", transcript, abstain=False).text


@pytest.mark.models
def test_answer_reads_a_long_text_to_its_end():
    text = " ".join([*FILLER * 2, "Our dog is called Biscuit."])
    assert earmark.answer("What is the dog called?", text).text == "Biscuit"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 150), max_size=20))
def test_passages_cover_every_short_run_of_words(lengths):
    words = from_text(" ".join("word " * (length - 1) + "end." for length in lengths)).words
    ranges = list(passages(words))
    for start in range(len(words)):
        assert any(a <= start and min(start + 16, len(words)) <= b for a, b in ranges)
