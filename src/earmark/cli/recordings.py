"""`add`, `list`, `redo` and `remove`."""

import os
from argparse import Namespace
from typing import Any

from earmark.archive import SETTLE_SECONDS
from earmark.archive.archive import Archive
from earmark.archive.uploads import is_upload
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.core.errors import InputError
from earmark.core.files import user_path
from earmark.core.times import clock
from earmark.formats.name_lists import Name, read_names
from earmark.models.store import home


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
    if options.settle is not None and not options.watch:
        raise InputError("--settle is for a watched folder. Add --watch.")
    passed_on = "source date language region speakers translate scheduler".split()
    settings = {name: getattr(options, name) for name in passed_on}
    settings["names"] = name_list(options)
    with open_archive(options, create=True) as archive:
        if options.watch:
            from earmark.cli.incidents import report_as_they_come

            settle = SETTLE_SECONDS if options.settle is None else options.settle
            report_as_they_come(
                archive.watch(options.paths, settle=settle, **settings), options.json
            )
            return False
        added = archive.add(options.paths, **settings)
    if options.json:
        show_json(added)
    else:
        counts = f"{len(added.recordings)} added, {len(added.skipped)} skipped"
        show(f"{counts}, {len(added.failed)} failed. The archive is {archive.folder}")
    return bool(added.failed)


def listing(options: Namespace) -> None:
    with open_archive(options) as archive:
        recordings = archive.recordings(**filters(options))
        for path in archive.unfinished():
            say(f"Not finished: {path}. `earmark add` carries on with it, and `remove` erases it.")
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
        begun = archive.unfinished()
        names = {recording.name for recording in archive.recordings()}
        abandoned = {
            name: path
            for name in options.recordings
            for path in begun
            if user_path(name).resolve() == path or (name == path.name and name not in names)
        }
        # Every name is checked before anything goes.
        whole = (name for name in options.recordings if name not in abandoned)
        recordings = list(dict.fromkeys(map(archive.recording, whole)))
        for path in abandoned.values():
            archive.abandon(path)
            say(f"Erased what had been heard of {path}.")
        for recording in recordings:
            archive.remove(recording)
            if recording.audio and is_upload(archive.folder, recording.audio):
                say(f"Deleted the archive's copy of {recording.name}, which was uploaded.")
            if not options.json:
                show(f"Removed {recording.name} (recording {recording.id}). Your own files stay.")
    if options.json:
        show_json(recordings)
