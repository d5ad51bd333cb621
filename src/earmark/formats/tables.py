"""Tables, as spreadsheets save and open them."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from earmark.core.errors import InputError
from earmark.text.terms import terms


def table_rows(text: str, file: Path, quote: str | None = '"') -> list[list[str]]:
    """Split by tabs, semicolons or commas, without blank rows."""

    def parsed(delimiter: str) -> list[list[str]]:
        try:
            rows = csv.reader(
                io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=True
            )
            return [row for row in rows if any(map(str.strip, row)) and row[0][:4] != "sep="]
        except csv.Error as error:
            raise InputError(f"{file} is not a table: {error}. Save it as CSV.") from error

    return max(map(parsed, "\t;,"), key=lambda rows: sum(len(row) > 1 for row in rows))


def column_headed(
    row: list[str], headings: Iterable[str], beside: Collection[str] = ()
) -> int | None:
    """By the first of the headings that it has. Only the words of `beside` may go with one."""
    cells = list(map(terms, row))
    for heading in ("".join(terms(heading)) for heading in headings):
        for at, words in enumerate(cells):
            if "".join(words) == heading or (heading in words and {heading, *beside} >= {*words}):
                return at
    return None


def cell(row: list[str], at: int | None) -> str:
    return row[at] if at is not None and at < len(row) else ""


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""

    def inert(value: object) -> object:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    # Without this mark, Excel reads UTF-8 as a code page.
    text = io.StringIO()
    text.write("\ufeff")
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()
