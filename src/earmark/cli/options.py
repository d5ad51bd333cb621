"""Options that several commands share, and how a command is declared."""

import argparse
from pathlib import Path
from typing import NoReturn

from earmark.formats import WRITTEN_FORMATS, format_named


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"earmark: {message}. See `{self.prog} --help`.\n")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _shared() -> dict[str, Parser]:
    names = (
        "archive",
        "filters",
        "json",
        "language",
        "translate",
        "format",
        "output",
        "clean",
        "query",
        "within",
        "names",
        "region",
        "device",
    )
    groups = {name: Parser(add_help=False) for name in names}
    groups["archive"].add_argument(
        "--archive",
        type=Path,
        metavar="DIR",
        help="default: EARMARK_ARCHIVE, or one in EARMARK_HOME",
    )
    for option, edge in (("--since", "first"), ("--until", "last")):
        groups["filters"].add_argument(
            option, metavar="DATE", help=f"the {edge} day, month or year to include, as 2024-03-31"
        )
    groups["filters"].add_argument("--source", help="only recordings from this source")
    groups["json"].add_argument("--json", action="store_true", help="print JSON")
    groups["language"].add_argument(
        "--language", help="a code or name; found by itself if left out"
    )
    groups["translate"].add_argument(
        "--translate", action="store_true", help="put English beside each segment"
    )
    groups["clean"].add_argument(
        "--clean", action="store_true", help="leave out fillers, repetitions and false starts"
    )
    groups["output"].add_argument(
        "-f",
        "--format",
        choices=WRITTEN_FORMATS,
        type=format_named,
        help="default: by the output's name, or txt",
    )
    groups["format"].add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="the same as --format json",
    )
    groups["output"].add_argument(
        "-o", "--output", metavar="PATH", help="a file, or a folder; default: standard output"
    )
    groups["names"].add_argument(
        "--names",
        action="append",
        default=[],
        metavar="FILE",
        help="names to listen for: one a line, or a column of a CSV file",
    )
    groups["names"].add_argument("--names-column", metavar="HEADING", help="or its number")
    groups["region"].add_argument(
        "--region",
        action="append",
        default=[],
        help="a country or province whose places are expected",
    )
    groups["device"].add_argument(
        "--device", type=str.lower, help="cpu, or cuda for speech on a GPU; default: EARMARK_DEVICE"
    )
    groups["within"].add_argument(
        "--within", action="append", metavar="RECORDING", help="only this one, by id or name"
    )
    groups["query"].add_argument("--speaker", metavar="NAME", help="only what this person says")
    groups["query"].add_argument(
        "--clip", type=Path, metavar="FILE", help="save the best result's audio"
    )
    return groups


class Commands:
    """Subcommands. `handler` is a module of this package and a function in it."""

    def __init__(self, parser: argparse.ArgumentParser, metavar: str, required: bool) -> None:
        self._under = parser.add_subparsers(title="commands", metavar=metavar, required=required)
        self._shared = _shared()

    def __call__(
        self, name: str, summary: str, handler: str, options: str = ""
    ) -> argparse.ArgumentParser:
        parents = [self._shared[option] for option in options.split()]
        added = self._under.add_parser(name, help=summary, description=summary, parents=parents)
        added.set_defaults(handler=handler)
        return added

    def group(self, name: str, summary: str) -> "Commands":
        return Commands(self._under.add_parser(name, help=summary), "WHAT", True)
