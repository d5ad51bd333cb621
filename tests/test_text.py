"""The pure functions of earmark.text."""

from dataclasses import replace
from itertools import count

import pytest

from earmark import Segment, Transcript
from earmark.models.languages import known_code, language_code
from earmark.places.matching import misheard
from earmark.text.excerpt import Excerpt
from earmark.text.matcher import nearest
from earmark.text.numbers import spoken
from earmark.text.sentences import split_at, transcript_sentences
from earmark.text.soundalikes import sounds_like
from earmark.text.stems import differs_by_case, share_a_stem
from earmark.text.terms import terms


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


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("$5 million", "five million dollars"),
        ("£1.2bn", "one point two billion pounds"),
        ("€40k", "forty thousand euros"),
        ("$1, $9.99", "one dollar nine dollars ninety nine"),
        ("$1952 more", "one thousand nine hundred fifty two dollars more"),
        ("1952, 1905, 1900", "nineteen fifty two nineteen oh five nineteen hundred"),
        ("2005, 2019", "two thousand five twenty nineteen"),
        ("21st, 12th", "twenty first twelfth"),
        ("1200th", "one thousand two hundredth"),
        ("1990s, 80's", "nineteen nineties eighties"),
        ("3.5%, 40 %", "three point five percent forty percent"),
        ("1,200,013", "one million two hundred thousand thirteen"),
        ("007", "zero zero seven"),
        ("1" * 5000, " ".join(["one"] * 5000)),
    ],
    ids=lambda text: text[:20],
)
def test_numbers_as_they_are_said(written, said):
    assert terms(spoken(written)) == said.split()


def test_an_amount_is_found_whole_in_speech():
    found = sounds_like("$5 million", "she got five million dollars")
    assert found == (("five million dollars", "$5 million"),)


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("de", "German,deu,ger,Deutsch,de-AT,German (Austria)"),
        ("es", "español,espanol,Castilian,spa"),
        ("am", "amh,አማርኛ"),
        ("tl", "Tagalog,Filipino,fil,tgl"),
        ("he", "iw,heb"),
        ("no", "nb,norsk"),
        ("yue", "Cantonese,粵語,粤语"),
        ("bn", "Bangla,ben"),
    ],
)
def test_ways_to_write_a_language(code, names):
    assert set(map(language_code, names.split(","))) == {code}


@pytest.mark.parametrize("text", ["", "final", "may", "Ben", "French Creole", "lg", "2024", "a b"])
def test_other_words_in_a_files_name_are_no_language(text):
    assert known_code(text) is None


def test_the_nearest_entry_is_chosen_by_sound_and_not_by_letters():
    entries = ["kazulo", "casulo", "nairobi"]
    apart = nearest("kasulo", entries)
    assert list(apart) == entries[:2] and apart["casulo"] < apart["kazulo"]
    assert nearest("mombasa", entries) == {}


@pytest.mark.parametrize("heard", ["Californians", "Kalifornia", "of California"])
def test_a_place_is_found_misheard_or_within_a_longer_word(heard):
    assert list(misheard(heard, ["calabria", "california", "caledonia"])) == ["california"]


@pytest.mark.parametrize(
    ("word", "base", "is_a_case", "shares"),
    [
        ("москве", "москва", True, True),
        ("toshkentning", "toshkent", True, False),
        ("flooding", "floods", False, True),
        ("cart", "care", False, False),
    ],
)
def test_forms_of_a_word(word, base, is_a_case, shares):
    assert (differs_by_case(word, base), share_a_stem(word, base)) == (is_a_case, shares)
