"""Numbers in digits, which must never change a value."""

import random
import re
from dataclasses import replace
from decimal import Decimal

import pytest

from earmark import Segment, Transcript, Word, render
from earmark.text.digits import in_digits

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SCALES = {"billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}


def heard(text):
    words = (Word(word, n * 0.3, (n + 1) * 0.3, 0.9) for n, word in enumerate(text.split()))
    return Segment.of(words, "en")


def written(text):
    return in_digits(heard(text)).text


@pytest.mark.parametrize(
    "case",
    """
    It took a hundred and five minutes. | It took 105 minutes.
    Twenty-five people came. | 25 people came.
    We lost twelve thousand five hundred homes. | We lost 12,500 homes.
    It cost two point five million dollars. | It cost $2.5 million.
    It is "five euros", he said. | It is "€5", he said.
    That is thirty seven pounds and eight pence. | That is £37.08.
    He lost twenty pounds. | He lost 20 pounds.
    Up five to ten per cent. | Up 5 to 10%.
    Some twenty or thirty people. | Some 20 or 30 people.
    Born in nineteen fifty two in Leeds. | Born in 1952 in Leeds.
    From nineteen thirty nine to nineteen forty five. | From 1939 to 1945.
    Since two thousand and five. | Since 2005.
    In twenty twenty we left. | In 2020 we left.
    In the nineteen sixties. | In the 1960s.
    On the twenty first of May. | On the 21st of May.
    On June third, nineteen oh five. | On June 3rd, 1905.
    On May twelfth twenty ten. | On May 12th, 2010.
    Come at seven thirty p.m. today. | Come at 7:30 p.m. today.
    Call oh seven seven double zero nine one two. | Call 07700912.
    Call five five five, two one nine eight. | Call 555, 2198.
    """.strip().splitlines(),
)
def test_what_a_person_would_write(case):
    spoken, expected = map(str.strip, case.split("|"))
    assert written(spoken) == expected


@pytest.mark.parametrize(
    "text",
    """
    One of the two took a second.
    A twenty second delay.
    Thanks a million.
    About half a million dollars.
    Two and a half million came.
    Two or three hundred people.
    Twenty or thirty thousand people.
    Ten, maybe twenty thousand people.
    Between one hundred and two hundred.
    It was two thousand, five hundred.
    It was two hundred uh fifty.
    It was two hundred and uh fifty.
    Back in fifteen twenty minutes.
    In twenty thirty years.
    It is nineteen ninety nine.
    At twenty past nine.
    At one point five people left.
    Twenty three hundredths of it.
    In May first responders came.
    One two three four, testing.
    We saw Ocean's Eleven.
    A one hundred twenty-five-year-old oak.
    It was 5 hundred twenty.
    It came to two hundred
    and fifty people.
    """.strip().splitlines(),
)
def test_what_stays_in_words(text):
    assert written(text) == text.strip()


def spell(number, chance):
    for name, scale in SCALES.items():
        if number >= scale:
            count, rest = divmod(number, scale)
            link = " and " if rest < 100 and chance.random() < 0.5 else " "
            return f"{spell(count, chance)} {name}" + (link + spell(rest, chance) if rest else "")
    if number < 20:
        return SMALL[number]
    tens, units = divmod(number, 10)
    return TENS[tens - 2] + (chance.choice(" -") + SMALL[units] if units else "")


def any_number(chance):
    return chance.randrange(10, 10 ** chance.randint(2, 6)) * 10 ** chance.choice([0, 0, 1, 3, 5])


def values(text):
    found = re.findall(r"(\d[\d,]*(?:\.\d+)?)(?: (million|billion))?", text)
    return [Decimal(digits.replace(",", "")) * SCALES.get(scale, 1) for digits, scale in found]


def test_a_number_keeps_its_value():
    chance = random.Random(0)
    for _ in range(600):
        number, decimals = any_number(chance), chance.choice(["", "", "5", "07", "125"])
        point = " point " * bool(decimals) + " ".join(SMALL[int(digit)] for digit in decimals)
        unit = chance.choice(["people", "dollars", "percent", "pounds"])
        text = written(f"We had {spell(number, chance)}{point} {unit}.")
        assert values(text) == [Decimal(f"{number}.{decimals}")], text


def test_no_part_of_a_broken_number_is_written_as_if_it_were_whole():
    chance = random.Random(1)
    for _ in range(600):
        words = spell(number := any_number(chance), chance).split()
        at = chance.randrange(len(words))
        words[at] += chance.choice([",", " uh", ", um,"])
        text = written(f"We had {' '.join(words)} people.")
        assert values(text) in ([], [number]), text


def test_times_are_kept_and_the_record_stays_verbatim():
    segment = heard("Pay twenty five dollars now.")
    assert [(w.text, w.start, w.end) for w in in_digits(segment).words][1] == ("$25", 0.3, 1.2)
    for format in ("txt", "srt", "vtt"):
        assert "Pay $25 now." in render(Transcript((segment,)), format)
    for format in ("json", "csv", "ctm", "textgrid", "eaf"):
        assert "twenty" in render(Transcript((segment,)), format)


def test_typed_words_and_other_languages_stay():
    typed = replace(Segment.spread("Pay twenty dollars.", 0, 2), language="en")
    dutch = replace(heard("Hij is ten einde raad."), language="nl")
    assert (in_digits(typed), in_digits(dutch)) == (typed, dutch)
