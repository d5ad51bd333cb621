"""Earmark turns recordings into something that you can question, on your own computer."""

from importlib import import_module
from typing import TYPE_CHECKING

from earmark.core import __version__ as __version__

if TYPE_CHECKING:
    from earmark.archive.addition import Added as Added
    from earmark.archive.alerting.reading import Notice as Notice
    from earmark.archive.alerting.saving import Alert as Alert
    from earmark.archive.archive import Archive as Archive
    from earmark.archive.corrections import ListedLine as ListedLine
    from earmark.archive.erasing import Erased as Erased
    from earmark.archive.history import Edit as Edit
    from earmark.archive.history import EditedLines as EditedLines
    from earmark.archive.learning import Learned as Learned
    from earmark.archive.naming import Named as Named
    from earmark.archive.occurrences import Occurrence as Occurrence
    from earmark.archive.redacted import Redacted as Redacted
    from earmark.archive.removing import Losses as Losses
    from earmark.archive.speakers import Speaker as Speaker
    from earmark.archive.spellings import Spelling as Spelling
    from earmark.archive.store.redactions import Redaction as Redaction
    from earmark.briefs.brief import Brief as Brief
    from earmark.cleaning.cleaned import Cleaned as Cleaned
    from earmark.cleaning.cleaned import clean as clean
    from earmark.core.errors import EarmarkError as EarmarkError
    from earmark.core.quotations import Highlight as Highlight
    from earmark.core.quotations import Quotation as Quotation
    from earmark.core.sample import SAMPLE as SAMPLE
    from earmark.core.transcript import Answer as Answer
    from earmark.core.transcript import Count as Count
    from earmark.core.transcript import Frame as Frame
    from earmark.core.transcript import Hit as Hit
    from earmark.core.transcript import Recording as Recording
    from earmark.core.transcript import Segment as Segment
    from earmark.core.transcript import Transcript as Transcript
    from earmark.core.transcript import Word as Word
    from earmark.engine import Engine as Engine
    from earmark.formats.name_lists import read_names as read_names
    from earmark.formats.read import read_transcript as read_transcript
    from earmark.formats.write import render as render
    from earmark.formats.write import write_transcript as write_transcript
    from earmark.incidents.events import Event as Event
    from earmark.incidents.events import Figure as Figure
    from earmark.incidents.events import Report as Report
    from earmark.incidents.frames import find_incidents as find_incidents
    from earmark.listening.session import Listening as Listening
    from earmark.listening.session import listen as listen
    from earmark.listening.values import Heard as Heard
    from earmark.listening.values import Station as Station
    from earmark.pipeline.stages import transcribe as transcribe
    from earmark.questions.overview import Chapter as Chapter
    from earmark.questions.reading import answer as answer
    from earmark.search.mentions import Mention as Mention
    from earmark.search.mentions import Mentions as Mentions


# Each name is imported on first use, so that `earmark --help` does not wait for the runtime.
_HOMES = {
    "answer": "questions.reading",
    "Archive": "archive.archive",
    "Engine": "engine",
    "Alert": "archive.alerting.saving",
    "Notice": "archive.alerting.reading",
    "listen": "listening.session",
    "Listening": "listening.session",
    "Heard": "listening.values",
    "Station": "listening.values",
    "Added": "archive.addition",
    "Highlight": "core.quotations",
    "Quotation": "core.quotations",
    "Erased": "archive.erasing",
    "Edit": "archive.history",
    "EditedLines": "archive.history",
    "Occurrence": "archive.occurrences",
    "Learned": "archive.learning",
    "ListedLine": "archive.corrections",
    "Losses": "archive.removing",
    "Mention": "search.mentions",
    "Mentions": "search.mentions",
    "Named": "archive.naming",
    "Redacted": "archive.redacted",
    "Redaction": "archive.store.redactions",
    "Spelling": "archive.spellings",
    "Speaker": "archive.speakers",
    "Brief": "briefs.brief",
    "Chapter": "questions.overview",
    "clean": "cleaning.cleaned",
    "Cleaned": "cleaning.cleaned",
    **dict.fromkeys(["Event", "Figure", "Report"], "incidents.events"),
    "find_incidents": "incidents.frames",
    "read_names": "formats.name_lists",
    "EarmarkError": "core.errors",
    "read_transcript": "formats.read",
    "render": "formats.write",
    "write_transcript": "formats.write",
    "transcribe": "pipeline.stages",
    "SAMPLE": "core.sample",
    **dict.fromkeys(
        "Answer Count Frame Hit Recording Segment Transcript Word".split(), "core.transcript"
    ),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")
    return getattr(import_module(f"earmark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
