"""`incidents`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated

from earmark.cli.options import (
    AS_USUAL,
    WHOLE_ARCHIVE,
    Folder,
    Json,
    Recognition,
    Scope,
    Statuses,
    open_archive,
    option,
)
from earmark.cli.output import format_among, write_out
from earmark.cli.saving import check_output
from earmark.cli.terminal import harmless, say, table
from earmark.core.errors import InputError
from earmark.core.files import spare, user_path
from earmark.core.times import span
from earmark.core.transcript import Frame, Recording
from earmark.formats.name_lists import Name
from earmark.formats.values import to_json
from earmark.incidents import reports
from earmark.incidents.combining import site_of
from earmark.incidents.frames import Finder, check_confidence
from earmark.incidents.sound import SoundRelevance
from earmark.incidents.taxonomy import (
    LEAST_CONFIDENCE,
    TYPE_CHOICES,
    count_label,
    is_among,
    statuses_named,
    type_or_hazard,
)
from earmark.pipeline.discovery import discover, say_skipped
from earmark.pipeline.file_incidents import incidents_in
from earmark.places.gazetteer import Gazetteer
from earmark.places.inside import is_at
from earmark.places.villages import as_villages, to_listen_for

_FORMATS = format_among(("txt", "json", "csv", "geojson", "lorelei"))
_NOT_FOR_FILES = "--archive, --within, --since, --until and --source are for an archive, not files."


def incidents(
    *files: Annotated[Path, option("files or folders; default: the archive's recordings")],
    archive: Folder = None,
    scope: Scope = WHOLE_ARCHIVE,
    recognition: Recognition = AS_USUAL,
    type: Annotated[tuple[str, ...], option(f"only {TYPE_CHOICES}", "TYPE")] = (),
    status: Statuses = (),
    place: Annotated[str | None, option("only at or inside this place", "NAME")] = None,
    min_confidence: Annotated[float, option("from 0 to 1", "P")] = LEAST_CONFIDENCE,
    places: Annotated[tuple[str, ...], option("a table, GeoNames or boundary file", "FILE")] = (),
    both_recognisers: Annotated[bool, option("hear it with Whisper too, and combine")] = False,
    relevance: Annotated[Path | None, option("", "FILE", show=False)] = None,
    dismissed: Annotated[bool, option("include those dismissed on the web page")] = False,
    format: Annotated[str | None, _FORMATS] = None,
    output: Annotated[str, option("- is standard output", "FILE", alias="-o")] = "-",
    json: Json = False,
) -> bool:
    check_confidence(min_confidence)
    types, statuses = {type_or_hazard(name) for name in type}, statuses_named(status)
    villages = [village for file in places for village in as_villages(file)]
    target = None if output == "-" else user_path(output)
    write = _WRITERS["json" if json else format or _format_of(target)]
    if target:
        check_output(target, [*places, *recognition.names, relevance], archive)
    failures: list[str] = []
    if files:
        if archive or any(vars(scope).values()):
            raise InputError(_NOT_FOR_FILES)
        options = recognition.options(True, list(map(Name, to_listen_for(villages))))
        found, problems = discover(files, options.code, say_skipped)
        if target:
            spare([path for own in found for path in (own.audio, *own.transcripts)], target)
        sound = SoundRelevance(relevance) if relevance else None
        finder = Finder(Gazetteer(recognition.region, villages), sound)
        results = list(incidents_in(found, options, finder, min_confidence, both_recognisers))
        frames = [result for result in results if isinstance(result, Frame)]
        failures = [reason for _, reason in problems]
        failures += [str(result) for result in results if isinstance(result, InputError)]
    elif recognition.language or recognition.names or both_recognisers:
        raise InputError("--language, --names and --both-recognisers are for files. Name some.")
    else:
        with open_archive(archive) as opened:
            scope.note_undated(opened)
            frames = opened.incidents(
                min_confidence=min_confidence,
                region=recognition.region,
                places=villages,
                relevance=relevance,
                translate=recognition.translate,
                dismissed=dismissed,
                **vars(scope),
            )
            frames = opened.screened(frames)
    frames = [frame for frame in frames if is_among(frame, types)]
    if place:
        frames = _at(place, frames, Gazetteer(recognition.region, villages))
    left_out = Counter(frame.status for frame in frames if frame.status not in statuses)
    frames = [frame for frame in frames if frame.status in statuses]
    for failure in failures:
        say(f"earmark: {failure}")
    if left_out:
        counted = ", ".join(f"{count} {name}" for name, count in left_out.items())
        say(f"Left out: {counted}. Add --status all to see them.")
    elif not frames and not failures:
        say("No incidents found. A lower --min-confidence shows doubtful ones.")
    write_out(write(frames), target, keep=bool(files))
    return bool(failures)


def report_as_they_come(
    arrivals: Iterable[tuple[Recording, list[Frame]]], status: Sequence[str], in_json: bool
) -> None:
    statuses = statuses_named(status)
    for recording, found in arrivals:
        frames = [frame for frame in found if frame.status in statuses]
        if in_json:
            write_out(to_json({"recording": recording, "incidents": frames}, None), None)
        elif frames:
            write_out(_grouped(frames) + "\n\n", None)
        else:
            say(f"No new incidents in {recording.name}.")


def _format_of(target: Path | None) -> str:
    ending = target.suffix.lower() if target else ""
    if ending not in ("", ".txt", ".csv", ".geojson", ".json"):
        raise InputError(f"{target} is not a report's name. End it in txt, csv, geojson or json.")
    return ending[1:] or "txt"


def _at(name: str, frames: list[Frame], gazetteer: Gazetteer) -> list[Frame]:
    """Those that mention the place, or lie inside it."""
    if not gazetteer.areas_named(name):
        say(f"No one place is known as {name!r}, so only frames that say that name are shown.")
    return list(filter(is_at(name, gazetteer), frames))


def _details(frame: Frame) -> str:
    """As in "past, flood, 20 dead, relief"."""
    counts = [
        f"{own.text if own.value is None else own.value} {count_label(own.kind, frame.hazard)}"
        for own in frame.counts
    ]
    status = frame.status if frame.status != "current" else None
    return ", ".join(filter(None, [status, frame.hazard, *counts, "relief" * frame.relief]))


def _grouped(frames: Sequence[Frame]) -> str:
    """The most mentioned place first, and under it the types."""
    places: dict[object, list[Frame]] = defaultdict(list)
    for frame in sorted(frames, key=lambda frame: (frame.type, -frame.confidence)):
        places[site_of(frame)].append(frame)
    rows: list[Sequence[object]] = []
    for own in sorted(places.values(), key=lambda own: (not own[0].place, -len(own))):
        first = own[0]
        label = first.located_as or first.place or "(no place)"
        label += " ({:.2f}, {:.2f})".format(*first.coordinates) if first.coordinates else ""
        for number, frame in enumerate(own):
            is_new = not number or frame.type != own[number - 1].type
            evidence = f"{frame.speaker}: " * bool(frame.speaker) + frame.evidence
            sure = frame.verdict or f"{frame.confidence:.2f}"
            rows.append(
                (
                    "" if number else label,
                    frame.type * is_new,
                    sure,
                    _details(frame) or None,
                    frame.recording and frame.recording.name,
                    frame.recording and frame.recording.date,
                    span(frame.start, frame.end) or None,
                    evidence,
                )
            )
    heading = "place", "type", "sure", "details", "recording", "date", "time", "evidence"
    return "\n".join(map(harmless, table(heading, rows))) if rows else ""


_WRITERS: dict[str, Callable[[Sequence[Frame]], str]] = {
    "txt": _grouped,
    "json": to_json,
    "csv": reports.as_table,
    "geojson": reports.as_geojson,
    "lorelei": reports.as_lorelei,
}
