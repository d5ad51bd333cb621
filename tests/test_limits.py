import io
import itertools
import sys

import pytest

import earmark
from earmark import EarmarkError
from earmark.core import files
from earmark.core.limits import MOST_CHARACTERS
from earmark.formats.name_lists import as_names


@pytest.mark.parametrize(
    "use", [earmark.clean, earmark.find_incidents, lambda text: earmark.answer("Who?", text)]
)
def test_too_much_text(use):
    with pytest.raises(EarmarkError, match="over 10,000,000 characters"):
        use(" " * (MOST_CHARACTERS + 1))


def test_too_large_a_file(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(files.MOST_TEXT_BYTES + 1)
    with pytest.raises(EarmarkError, match="over 200 MB"):
        earmark.read_transcript(tmp_path / "a.txt")


def test_standard_input_is_not_read_past_the_limit(cli, monkeypatch):
    monkeypatch.setattr(files, "MOST_TEXT_BYTES", 1_000_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b" " * 2_000_000)))
    status, _, message = cli("clean", "-")
    assert status and "Standard input is over 1 MB" in message
    assert sys.stdin.buffer.read()


def test_a_name_list_is_not_read_past_the_limit():
    names = (f"Guest {number}" for number in range(200_002))
    with pytest.raises(EarmarkError, match="over 200,000 names"):
        as_names(names)
    assert next(names)
    assert len(as_names(itertools.repeat("Mara", 300_000))) == 1
