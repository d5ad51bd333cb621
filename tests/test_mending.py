"""The punctuation that is left where a filler is cut."""

import pytest

from earmark.cleaning.features import FILLER, KEEP, parts
from earmark.cleaning.mending import mended


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I think um. that it works.", "I think that it works."),
        ("We went to the, uh. Town hall.", "We went to the Town hall."),
        ("I was, uh... going home.", "I was going home."),
        ("He met Dr. um. Smith.", "He met Dr. Smith."),
        ("We left, um. Then it rained.", "We left. Then it rained."),
        ("He said so, um.", "He said so."),
        ("Um. So we left.", "So we left."),
    ],
)
def test_no_stray_full_stop(text, expected):
    words = text.split()
    labels = [FILLER if parts(word).form in ("um", "uh") else KEEP for word in words]
    assert " ".join(filter(None, mended(words, labels))) == expected
