from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

import earmark
from earmark.core.errors import ChangedError, InputError
from earmark.places.other_names import other_names
from earmark.search.concordance import Concordance
from earmark.search.patterns import occurrences
from earmark.search.syntax import literal, parse
from earmark.text.excerpt import Excerpt
from earmark.text.numerals import numerals
from earmark.text.terms import terms
from earmark.text.tokens import tokens


def said(*turns, language="en"):
    """From texts, or pairs of a speaker and a text. Each takes a second."""
    pairs = [(None, turn) if isinstance(turn, str) else turn for turn in turns]
    return earmark.Transcript(
        tuple(
            replace(earmark.Segment.spread(text, n, n + 1), speaker=speaker, language=language)
            for n, (speaker, text) in enumerate(pairs)
        )
    )


def found(query, *turns, language="en"):
    transcript = said(*turns, language=language)
    ranges = occurrences(parse(query), Concordance.of(transcript))
    return [Excerpt(transcript).text(*words).strip(".,。") for words in ranges.tolist()]


def add(archive, folder, name, transcript, **details):
    earmark.write_transcript(transcript, folder / f"{name}.json")
    return archive.add(folder / f"{name}.json", **details).recordings[0]


WORDS = ["sea", "Sea,", "seal", "wall", "wall.", "sea-wall", "—", "海"]
TERMS = {"Sea,": ["sea"], "wall.": ["wall"], "sea-wall": ["sea", "wall"], "—": []}
TURNS = st.lists(
    st.tuples(st.sampled_from("AB"), st.lists(st.sampled_from(WORDS), min_size=1, max_size=130)),
    max_size=5,
)
PHRASES = st.lists(st.sampled_from(["sea", "wall", "海"]), min_size=1, max_size=3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TURNS, st.lists(PHRASES, min_size=1, max_size=3))
def test_counts_are_those_of_reading_every_word(turns, phrases):
    transcript = said(*((speaker, " ".join(words)) for speaker, words in turns))
    spoken = [(speaker, word) for speaker, words in turns for word in words]
    flat = [(t, n, who) for n, (who, word) in enumerate(spoken) for t in TERMS.get(word, [word])]
    expected, at = [], 0
    while at < len(flat):
        size = 1
        for phrase in sorted(phrases, key=len, reverse=True):
            part = flat[at : at + len(phrase)]
            first, last = part[0][1], part[-1][1] + 1
            if [t for t, *_ in part] == phrase and len({who for who, _ in spoken[first:last]}) == 1:
                expected.append([first, last])
                size = len(phrase)
                break
        at += size
    query = " OR ".join('"{}"'.format(" ".join(phrase)) for phrase in phrases)
    assert occurrences(parse(query), Concordance.of(transcript)).tolist() == expected


SCRAPS = [
    "1",
    "20",
    "007",
    "٣",
    ".",
    ",",
    "-",
    "/",
    " ",
    " ",
    "%",
    "$",
    "k",
    "e",
    "mil",
    "May",
    "百",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join), st.sampled_from(["en", "pt"]))
def test_any_text_is_found_in_itself(text, language):
    concordance = Concordance.of(said(text, language=language))
    if terms(text):
        assert len(occurrences(parse(f'"{text}"'), concordance)) == 1


NEWS = (
    "Cholera reached Dondo.",
    "The cholera vaccine is late, and cholera spreads.",
    "Floods in Beira.",
    "The flood left Dondo dry.",
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("CHOLERA", ["Cholera", "cholera", "cholera"]),
        ("cholera -vaccine", ["Cholera"]),
        ("cholera –vaccine", ["Cholera"]),
        ('cholera OR Beira NOT "is late"', ["Cholera", "Beira"]),
        ("flood", ["flood"]),
        ("flood*", ["Floods", "flood"]),
        ("Dondo cholera", ["Cholera reached Dondo"]),
        ("cholera vaccine", ["cholera vaccine"]),
        ("(cholera OR flood) AND Dondo", ["Cholera reached Dondo", "flood left Dondo"]),
        ('“Beira” OR "Dondo dry" OR Beira', ["Beira", "Dondo dry"]),
        ('"Dondo cholera"', []),
        ("cholera - vaccine", ["cholera vaccine"]),
    ],
)
def test_the_query_language(query, expected):
    assert found(query, *NEWS) == expected


@pytest.mark.parametrize(
    "query",
    [
        "-cholera",
        "a OR",
        "OR a",
        "a NOT",
        "(a",
        "a)",
        "a ()",
        '"a b',
        "kind:colour",
        "(" * 900 + "a",
    ],
)
def test_a_query_that_cannot_be_read_is_refused(query):
    with pytest.raises(InputError):
        parse(query)


@pytest.mark.parametrize("text", ["OR", '-5 (or) "NOT* so', "kind:colour", "a OR b"])
def test_any_words_can_be_made_a_query(text):
    assert len(found(literal(text), f"They said {text} then.")) == 1


@pytest.mark.parametrize(
    ("language", "digits", "words"),
    [
        ("en", "71 nations", "seventy-one nations"),
        ("en", "305", "three hundred and five"),
        ("en", "1952", "nineteen fifty two"),
        ("en", "$2.5 million", "two point five million dollars"),
        ("en", "12,000", "twelve thousand"),
        ("en", "40%", "forty per cent"),
        ("en", "21st", "twenty first"),
        ("fr", "numéro 338", "numéro trois cent trente-huit"),
        ("fr", "20 000", "vingt mille"),
        ("de", "2.338", "zweitausenddreihundertachtunddreißig"),
        ("de", "3,5%", "drei Komma fünf Prozent"),
        ("es", "521 familias", "quinientas veintiuna familias"),
        ("ru", "42", "сорока двух"),
        ("zh", "105人", "一百零五人"),
        ("zh", "2019年", "二零一九年"),
        ("sw", "338", "mia tatu na thelathini na nane"),
    ],
)
def test_digits_and_spoken_numbers_find_each_other(language, digits, words):
    for query in (digits, words):
        assert found(f'"{query}"', f"{digits}.", f"{words}.", language=language) == [digits, words]


def test_a_part_of_a_number_is_not_that_number():
    text = "Twenty-five, 120, 3.20, 20.5, a hundred and twenty, 20,000, twenty, five and 20."
    assert found("20", text) == ["twenty", "20"]
    assert found("5%", "5 of them paid 5% more.") == ["5%"]


def test_a_word_is_a_number_only_in_its_own_language():
    assert found("due", "It is 2 days.") == []
    assert found("due", "Sono 2 giorni.", language="it") == ["2"]


@pytest.mark.slow
@pytest.mark.parametrize("language", "ar de en es fa fr hi id it nl pl pt ru tr uk zh".split())
def test_spelled_numbers_are_read_back(language):
    speller, random = RbnfEngine.for_language(language), np.random.default_rng(0)
    for number in (10 ** random.uniform(0, 6, 60)).astype(int).tolist():
        text = speller.format_number(number, ruleset_names=["spellout-numbering"]).text
        assert [n.value for n in numerals(tokens(text.split()), language)] == [number], text


def test_amounts_and_dates_are_kinds():
    text = (
        "On Monday the 3rd of May 2021 we may have had forty families and one of them paid $5.",
        "Then Theresa May spoke of COVID-19 in nineteen fifty two, to 1,952 people on 2024-03-31.",
    )
    assert found("kind:date", *text) == [
        "Monday the 3rd of May 2021",
        "nineteen fifty two",
        "2024-03-31",
    ]
    assert found("kind:amount", *text) == ["forty", "$5", "1,952"]
    assert found("kind:amount families", *text) == ["forty families"]
    spanish = "El 5 de marzo de 2020 llegaron doscientas personas."
    assert found("kind:date OR kind:amount", spanish, language="es") == [
        "5 de marzo de 2020",
        "doscientas",
    ]


@pytest.mark.models
def test_other_names_are_those_that_mean_the_place():
    assert "bombay" in other_names("Mumbai") and "mumbai" in other_names("Bombay")
    assert "kiev" in other_names("Kyiv") and "deutschland" in other_names("Germany")
    assert {"usa", "america"} & set(other_names("United States")) == {"usa"}
    assert "mexico city" not in other_names("Mexico")
    assert "hong kong" not in other_names("Victoria")
    assert other_names("nice") == other_names("cholera") == other_names("大都") == []


@pytest.mark.models
def test_an_archive_gives_every_mention_in_time_order(archive, tmp_path):
    lines = [("AB"[n % 2], f"Brexit means Brexit in Bombay, part {n}.") for n in range(60)]
    late = add(archive, tmp_path, "late", said(*lines), date="2020-01-01")
    early = add(
        archive, tmp_path, "early", said(("A", "Brexit"), ("B", "Means Mumbai.")), date="2016-06-23"
    )
    mentions = archive.mentions("brexit")
    assert len(mentions) == mentions.total == len(list(mentions)) == 121
    assert list(mentions.recordings.items()) == [(early, 1), (late, 120)]
    assert [m.matched_range[0] for m in mentions[1:4]] == [0, 2, 7]
    last = mentions[-1]
    assert (last.text, last.matched, last.speaker) == (lines[-1][1], "Brexit", "B")
    assert (last.start, last.end, last.word_range) == (59, 60, (413, 420))
    assert archive.mentions("brexit", speaker="B").total == 60
    assert archive.mentions("brexit", until="2019").total == 1
    assert [archive.mentions(query).total for query in ("Mumbai", '"Mumbai"')] == [61, 1]
    assert "part 42" in archive.search('"part forty-two"')[0].text

    assert not archive.mentions('"brexit means"', within=early)
    archive.name_speakers(early, {"B": "A"})
    assert archive.mentions('"brexit means"', within=early).total == 1
    archive.correct(late, 0, "Nothing.")
    assert archive.mentions("brexit").total == 119
    with pytest.raises(ChangedError):
        mentions[-1]
    archive.remove(late)
    assert archive.mentions("brexit").total == 1
