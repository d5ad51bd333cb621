"""Praat's TextGrid and ELAN's EAF: tiers of intervals for each speaker."""

import datetime
import mimetypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent

from earmark.core.transcript import Segment
from earmark.formats import NOT_UNDERSTOOD
from earmark.formats.markup import as_xml


class Interval(NamedTuple):
    """In milliseconds."""

    start: int
    end: int
    text: str


class Tier(NamedTuple):
    name: str
    speaker: str | None
    intervals: list[Interval]


def tiers(segments: Sequence[Segment]) -> list[Tier]:
    found: dict[tuple[str | None, str], list[Interval]] = defaultdict(list)
    for s in segments:
        entries = [
            ("text", s.start, s.end, s.text if s.understood else NOT_UNDERSTOOD),
            *(("words", word.start, word.end, word.text) for word in s.words),
            ("English", s.start, s.end, s.translation),
        ]
        for kind, start, end, text in entries:
            if text and start is not None and end is not None:
                found[s.speaker, kind].append(
                    Interval(round(start * 1000), round(end * 1000), text)
                )
    return [
        Tier(f"{speaker} - {kind}" if speaker else kind, speaker, list(_apart(intervals)))
        for (speaker, kind), intervals in found.items()
    ] or [Tier("text", None, [])]


def _apart(intervals: list[Interval]) -> Iterator[Interval]:
    """Neither program allows intervals that overlap, or that have no length."""
    reached = 0
    for own, coming in zip(intervals, [*intervals[1:], None], strict=True):
        start = max(own.start, reached)
        reached = max(min(own.end, coming.start if coming else own.end), start + 1)
        yield Interval(start, reached, own.text)


def write_textgrid(segments: Sequence[Segment], duration: float | None) -> str:
    listed = tiers(segments)
    ends = (tier.intervals[-1].end for tier in listed if tier.intervals)
    last = max(round((duration or 0) * 1000), 1, *ends)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *_extent(0, last, 0)]
    lines += ["tiers? <exists>", f"size = {len(listed)}", "item []:"]
    for number, tier in enumerate(listed, 1):
        filled = list(_without_gaps(tier.intervals, last))
        lines += [f"    item [{number}]:", '        class = "IntervalTier"']
        lines += [f"        name = {_quoted(tier.name)}", *_extent(0, last, 8)]
        lines.append(f"        intervals: size = {len(filled)}")
        for place, (start, end, text) in enumerate(filled, 1):
            lines += [f"        intervals [{place}]:", *_extent(start, end, 12)]
            lines.append(f"            text = {_quoted(text)}")
    return "\n".join(lines) + "\n"


def _extent(start: int, end: int, depth: int) -> list[str]:
    return [f"{' ' * depth}xmin = {start / 1000}", f"{' ' * depth}xmax = {end / 1000}"]


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', '""') + '"'


def _without_gaps(intervals: list[Interval], last: int) -> Iterator[Interval]:
    reached = 0
    for interval in intervals:
        if interval.start > reached:
            yield Interval(reached, interval.start, "")
        yield interval
        reached = interval.end
    if last > reached:
        yield Interval(reached, last, "")


def write_eaf(segments: Sequence[Segment], name: str | None) -> str:
    """The audio is linked by its name alone: a path would tell others about the user's computer."""
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
    root.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    root.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    file = Path(name or "").name
    kind = mimetypes.guess_type(Path("a").with_suffix(Path(file).suffix))[0] or ""
    if kind.startswith(("audio/", "video/")):
        link = {"MEDIA_URL": f"file:///{file}", "RELATIVE_MEDIA_URL": f"./{file}"}
        SubElement(header, "MEDIA_DESCRIPTOR", link, MIME_TYPE=kind)
    slots, times = SubElement(root, "TIME_ORDER"), list[int]()
    for tier in tiers(segments):
        element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="speech", TIER_ID=tier.name)
        element.set("PARTICIPANT", tier.speaker or "")
        for start, end, text in tier.intervals:
            times += [start, end]
            annotation = SubElement(
                SubElement(element, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{len(times) // 2}",
                TIME_SLOT_REF1=f"ts{len(times) - 1}",
                TIME_SLOT_REF2=f"ts{len(times)}",
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    for number, time in sorted(enumerate(times, 1), key=lambda slot: slot[1]):
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(times) // 2)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="speech", TIME_ALIGNABLE="true")
    indent(root)
    return as_xml(root)
