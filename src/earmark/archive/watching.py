"""Following folders in which a logger keeps writing new recordings."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rapidfuzz.distance import Levenshtein

from earmark.archive.originals import stamp_of
from earmark.archive.verdicts import is_same
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.transcript import Frame, Recording, is_unnamed
from earmark.models.catalogue import INCIDENTS
from earmark.models.store import prepare
from earmark.pipeline.discovery import discover
from earmark.places import atlas
from earmark.text.terms import terms

if TYPE_CHECKING:
    from earmark.archive.archive import Archive

SECONDS_BETWEEN_LOOKS = 1.0
# The share of a recording's words that a longer one must begin with, to be the same one.
SAME_OPENING = 0.8


def watch(
    archive: "Archive", folders: Sequence[Path], settle: float, options: dict[str, Any]
) -> Iterator[tuple[Recording, list[Frame]]]:
    if wrong := [folder for folder in folders if not os.path.isdir(folder)]:
        raise InputError(f"{wrong[0]} is not a folder. Give the folder to watch.")
    if not 0 <= settle < float("inf"):
        raise InputError(f"Cannot wait {settle} seconds for a file. Give 0 or more.")
    # What can fail now should not wait for the first file.
    archive.add([], **options)
    prepare(INCIDENTS)
    atlas.load()
    progress.log.info("Watching %s.", ", ".join(map(str, folders)))
    for files in _finished(folders, settle):
        for recording in archive.add(files, **options).recordings:
            reported = list(_replace_beginnings(archive, recording))
            frames = archive.incidents(within=recording)
            yield recording, [f for f in frames if not any(is_same(old, f) for old in reported)]


def _finished(folders: Sequence[Path], settle: float) -> Iterator[list[Path]]:
    """The files of each recording once they are at rest, and again if they change."""
    seen: dict[Path, tuple[str, float]] = {}
    given: dict[Path, str] = {}
    while True:
        began = time.monotonic()
        groups = [
            [path for path in (found.audio, *found.transcripts) if path]
            for found in discover(folders, None)[0]
        ]
        stamps = dict(_stamps([path for group in groups for path in group]))
        seen = {p: seen[p] if seen.get(p, ("",))[0] == s else (s, began) for p, s in stamps.items()}
        given = {path: stamp for path, stamp in given.items() if stamps.get(path) == stamp}
        # Looking through years of recordings must not keep a core busy.
        rest = max(SECONDS_BETWEEN_LOOKS, 10 * (time.monotonic() - began))
        still = {path for path, (_, since) in seen.items() if since + settle < began}
        ready = [own for own in groups if still.issuperset(own) and not set(own) <= given.keys()]
        busy = _being_written() if ready else set()
        for group in ready:
            # The groups before this one may have taken long.
            own = {path: stamps[path] for path in group}
            if dict(_stamps(group)) == own and busy.isdisjoint(map(os.path.realpath, group)):
                given |= own
                yield group
        time.sleep(rest)


def _stamps(paths: list[Path]) -> Iterator[tuple[Path, str]]:
    for path in paths:
        with suppress(OSError):
            yield path, stamp_of(path)


def _being_written() -> set[str]:
    """Linux shows the open files of the user's own programs. A writer may pause for long."""
    found = set()
    for link in glob("/proc/[0-9]*/fd/*"):
        with suppress(OSError):
            if os.lstat(link).st_mode & 0o200:
                found.add(os.readlink(link))
    return found


def _replace_beginnings(archive: "Archive", whole: Recording) -> Iterator[Frame]:
    """If the file was added before it was finished: the incidents that were reported then."""
    namesakes = [
        part
        for part in archive.recordings(source=whole.source)
        if (part.name, part.audio) == (whole.name, whole.audio) and part.id != whole.id
    ]
    everything = terms(archive.transcript(whole).text) if namesakes else []
    for part in namesakes:
        heard = archive.transcript(part)
        said = terms(heard.text)
        is_longer = (part.duration or 0, len(said)) < (whole.duration or 0, len(everything))
        opening = Levenshtein.normalized_similarity(said, everything[: len(said)])
        # Otherwise the logger has used the name again.
        if is_longer and opening >= SAME_OPENING:
            frames = archive.incidents(within=part, dismissed=True)
            yield from frames
            is_edited = any(
                s.original or (s.speaker and not is_unnamed(s.speaker)) for s in heard.segments
            )
            if not is_edited and not any(frame.verdict for frame in frames):
                archive.remove(part)
                progress.log.info("It replaces recording %d, which was its beginning.", part.id)
