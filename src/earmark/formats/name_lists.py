"""Name lists, as people type them or save them from a spreadsheet."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.core.files import read_text, refuse_document, user_path
from earmark.formats.tables import cell, column_headed, table_rows
from earmark.text.terms import terms

MOST_NAMES, LONGEST_NAME = 200_000, 200
_BULLET = re.compile(r"^(?:[-*•·–]|\d+[.)])\s+")
_BETWEEN_NAMES = re.compile(r"[,;，；、]")
_NAME_HEADINGS = ("full name", "name", "names", "nombre", "nom", "имя", "姓名", "名字", "名称")
_SOUND_HEADINGS = ("sound", "sounds", "sounds like", "pronunciation", "pronounced")


class Name(NamedTuple):
    """How a name is written and, if that misleads, how it sounds."""

    written: str
    sound: str | None = None


Names = Iterable[str | tuple[str, str | None]] | str | os.PathLike[str] | None


def as_names(names: Names) -> list[Name]:
    """From entries such as "Siobhan = shiv awn", or from the path of a file of them."""
    if isinstance(names, str | os.PathLike):
        return read_names(names)
    given: dict[str | Name, None] = {}
    for name in names or ():
        given[name if isinstance(name, str) else Name(*name)] = None
        if len(given) > MOST_NAMES:
            raise InputError(f"The list has over {MOST_NAMES:,} names. Shorten it.")
    found = [_entry(name) if isinstance(name, str) else name for name in given]
    if long := next((n for n in found if len(n.written) + len(n.sound or "") > LONGEST_NAME), None):
        raise InputError(
            f"{long.written[:40]!r}... is too long for a name. Put one name on a line."
        )
    return list(dict.fromkeys(name for name in found if terms(name.written)))


def _entry(line: str) -> Name:
    written, _, sound = unicodedata.normalize("NFC", line).replace("＝", "=").partition("=")
    written, sound = (" ".join(part.split()).strip('"“”,;，；、 ') for part in (written, sound))
    return Name(written, sound if terms(sound) else None)


def read_names(path: str | os.PathLike[str], column: str | int | None = None) -> list[Name]:
    """A name a line, or a column of a table, by its heading or its number from 1."""
    file = user_path(path)
    refuse_document(file, "names", "text or CSV")
    if not file.exists():
        raise InputError(f"There is no file {file}. Give a file with one name on each line.")
    text, column = read_text(file), None if column is None else str(column)
    entries: Iterable[str]
    # A spreadsheet's "Unicode text" is a table with tabs.
    if column or file.suffix.lower() in (".csv", ".tsv") or re.search(r"\S\t+\S", text):
        entries = _from_table(text, file, column)
    else:
        lines = (_BULLET.sub("", line.strip()) for line in text.splitlines())
        entries = (part for line in lines if not line.startswith("#") for part in _on_line(line))
    if not (found := as_names(entries)):
        raise InputError(f"{file} has no names. Put one on each line.")
    return found


def _on_line(line: str) -> list[str]:
    """ "Okafor, Mara" is one name, and "Ana, Bo, Cy" three."""
    parts = [part for part in _BETWEEN_NAMES.split(line) if part.strip()]
    return [line] if len(parts) == 2 and "," in line else parts


def _from_table(text: str, file: Path, column: str | None) -> list[str]:
    rows = table_rows(text, file)
    filled = sorted({at for row in rows for at, own in enumerate(row) if own.strip()})
    by_number = int(column) - 1 if column and column.isdecimal() else None
    for number, row in enumerate(rows[:5]):
        at = column_headed(row, [column] if column else _NAME_HEADINGS)
        if by_number is not None:
            has_headings = column_headed([*row, *terms(" ".join(row))], _NAME_HEADINGS) is not None
            at = by_number if has_headings else None
        if at is not None:
            sound = column_headed(row, _SOUND_HEADINGS)
            return [f"{cell(row, at)}={cell(row, sound)}" for row in rows[number + 1 :]]
    if not column and len(filled) == 1 and column_headed(rows[0], _SOUND_HEADINGS) is not None:
        raise InputError(f'{file} has sounds but no names. Add a column headed "name".')
    if by_number in filled or (len(filled) <= 1 and not column):
        return [cell(row, by_number if column else filled[0]) for row in rows]
    first = next((row for row in rows if len(row) > 1), rows[0] if rows else [])
    if column:
        raise InputError(f"{file} has no column {column!r}. Choose from {', '.join(first)}.")
    raise InputError(
        f"Cannot tell which column of {file} has the names: {', '.join(first)}. "
        'Head it "name", or give its heading or number with --names-column.'
    )
