"""`add`, `list`, `redo` and `remove`."""

import os
from argparse import Namespace
from typing import Any

from earmark.archive.archive import Archive
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.errors import InputError
from earmark.models.store import home
from earmark.names.lists import Name, read_names
from earmark.text.times import clock


def open_archive(options: Namespace, create: bool = False) -> Archive:
    folder = options.archive or os.environ.get("EARMARK_ARCHIVE") or home() / "archive"
    return Archive(folder, create=create)


def filters(options: Namespace) -> dict[str, Any]:
    return {"since": options.since, "until": options.until, "source": options.source}


def name_list(options: Namespace) -> list[Name]:
    if options.names_column and not options.names:
        raise InputError("--names-column is a column of a file. Give that with --names.")
    return [name for file in options.names for name in read_names(file, options.names_column)]


def add(options: Namespace) -> bool:
    names = name_list(options)
    with open_archive(options, create=True) as archive:
        added = archive.add(
            options.paths,
            source=options.source,
            date=options.date,
            language=options.language,
            names=names,
            region=options.region,
            speakers=options.speakers,
            translate=options.translate,
        )
    if options.json:
        show_json(added)
    else:
        counts = f"{len(added.recordings)} added, {len(added.skipped)} skipped"
        show(f"{counts}, {len(added.failed)} failed. The archive is {archive.folder}")
    return bool(added.failed)


def listing(options: Namespace) -> None:
    with open_archive(options) as archive:
        recordings = archive.recordings(**filters(options))
    if options.json:
        show_json(recordings)
    elif not recordings:
        say("No recordings.")
    else:
        show_table(
            ("id", "name", "source", "date", "length", "language", "not understood"),
            (
                (
                    r.id,
                    r.name,
                    r.source,
                    r.date,
                    r.duration and clock(r.duration),
                    r.language,
                    clock(r.not_understood) if r.not_understood else None,
                )
                for r in recordings
            ),
        )


def redo(options: Namespace) -> None:
    with open_archive(options) as archive:
        changed = archive.redo(options.recordings or None, language=options.language)
        left = sum(recording.not_understood for recording in archive.recordings())
    if options.json:
        return show_json(changed)
    show(f"Recordings that gained words: {len(changed)}. Still not understood: {clock(left)}.")


def remove(options: Namespace) -> None:
    with open_archive(options) as archive:
        # Every name is checked before anything goes.
        recordings = list(dict.fromkeys(map(archive.recording, options.recordings)))
        for recording in recordings:
            archive.remove(recording)
            if not options.json:
                show(
                    f"Removed {recording.name} (recording {recording.id}). Its files are untouched."
                )
    if options.json:
        show_json(recordings)
