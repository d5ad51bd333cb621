"""`add`, `list`, `redo` and `remove`."""

from typing import Annotated, Any

from cyclopts import Parameter

from earmark.archive import SETTLE_SECONDS
from earmark.cli.options import (
    AS_USUAL,
    NO_FILTERS,
    Filters,
    Folder,
    Json,
    Language,
    Recognition,
    Speakers,
    open_archive,
    option,
)
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.core.errors import InputError
from earmark.core.files import user_path
from earmark.core.times import clock

_SETTLE = f"how long a watched file must stay the same; default: {SETTLE_SECONDS}"


def add(
    paths: Annotated[list[str], option("audio, video, transcripts or folders")],
    /,
    *,
    archive: Folder = None,
    recognition: Recognition = AS_USUAL,
    speakers: Annotated[Speakers, Parameter(negative="--no-speakers")] = True,
    source: Annotated[str | None, option("where they come from; default: their folder")] = None,
    date: Annotated[str | None, option("as 2024-03-31; default: from names or tags")] = None,
    watch: Annotated[bool, option("keep adding what comes, and report its incidents")] = False,
    settle: Annotated[float | None, option(_SETTLE, "SECONDS")] = None,
    scheduler: Annotated[str | None, option("recognise on this Dask cluster", "ADDRESS")] = None,
    json: Json = False,
) -> bool:
    if settle is not None and not watch:
        raise InputError("--settle is for a watched folder. Add --watch.")
    settings: dict[str, Any] = {"source": source, "date": date, "scheduler": scheduler}
    settings.update(language=recognition.language, region=recognition.region, speakers=speakers)
    settings.update(names=recognition.read(), translate=recognition.translate)
    with open_archive(archive, create=True) as opened:
        if watch:
            from earmark.cli.incidents import report_as_they_come

            settle = SETTLE_SECONDS if settle is None else settle
            report_as_they_come(opened.watch(paths, settle=settle, **settings), json)
            return False
        added = opened.add(paths, **settings)
    if json:
        show_json(added)
    else:
        counts = f"{len(added.recordings)} added, {len(added.skipped)} skipped"
        show(f"{counts}, {len(added.failed)} failed. The archive is {opened.folder}")
    return bool(added.failed)


def listing(*, archive: Folder = None, filters: Filters = NO_FILTERS, json: Json = False) -> None:
    with open_archive(archive) as opened:
        recordings = opened.recordings(**vars(filters))
        for path in opened.unfinished():
            say(f"Not finished: {path}. `earmark add` carries on with it, and `remove` erases it.")
    if json:
        return show_json(recordings)
    if not recordings:
        return say("No recordings.")
    rows = []
    for r in recordings:
        length = r.duration and clock(r.duration)
        missed = clock(r.not_understood) if r.not_understood else None
        rows.append((r.id, r.name, r.source, r.date, length, r.language, missed))
    show_table(("id", "name", "source", "date", "length", "language", "not understood"), rows)


def redo(
    *recordings: Annotated[str, option("ids or names; default: all")],
    archive: Folder = None,
    language: Language = None,
    json: Json = False,
) -> None:
    with open_archive(archive) as opened:
        changed = opened.redo(list(recordings) or None, language=language)
        left = sum(recording.not_understood for recording in opened.recordings())
    if json:
        return show_json(changed)
    show(f"Recordings that gained words: {len(changed)}. Still not understood: {clock(left)}.")


def remove(
    which: Annotated[list[str], option("ids or names", name="RECORDINGS")],
    /,
    *,
    archive: Folder = None,
    json: Json = False,
) -> None:
    from earmark.archive.uploads import is_upload

    with open_archive(archive) as opened:
        begun = opened.unfinished()
        names = {recording.name for recording in opened.recordings()}
        abandoned = {
            name: path
            for name in which
            for path in begun
            if user_path(name).resolve() == path or (name == path.name and name not in names)
        }
        # Every name is checked before anything goes.
        whole = (name for name in which if name not in abandoned)
        recordings = list(dict.fromkeys(map(opened.recording, whole)))
        for path in abandoned.values():
            opened.abandon(path)
            say(f"Erased what had been heard of {path}.")
        for recording in recordings:
            opened.remove(recording)
            if recording.audio and is_upload(opened.folder, recording.audio):
                say(f"Deleted the archive's copy of {recording.name}, which was uploaded.")
            if not json:
                show(f"Removed {recording.name} (recording {recording.id}). Your own files stay.")
    if json:
        show_json(recordings)
