"""`names` and `speakers`."""

from typing import Annotated

from earmark.cli.options import (
    NO_FILTERS,
    SEVERAL,
    WHOLE_ARCHIVE,
    AllOrSome,
    Filters,
    Folder,
    Json,
    Scope,
    one_of,
    open_archive,
    option,
)
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.core.errors import InputError
from earmark.core.times import clock

_KIND = one_of(
    ("person", "organisation", "place"), lambda kind: kind.lower().replace("z", "s"), "all"
)
_NAME = option('name one, as in --name 2 "Mara Okafor"', "SPEAKER NAME")


def names(
    *,
    archive: Folder = None,
    scope: Scope = WHOLE_ARCHIVE,
    kind: Annotated[str | None, _KIND] = None,
    top: AllOrSome = None,
    listed: Annotated[bool, option("show the names that add listens for", name="--list")] = False,
    forget: Annotated[tuple[str, ...], SEVERAL, option("take these off that list", "NAME")] = (),
    json: Json = False,
) -> None:
    if (listed or forget) and any((kind, top, *vars(scope).values())):
        raise InputError("The name list cannot be filtered. Leave out the other options.")
    with open_archive(archive) as opened:
        if forget:
            opened.forget_names(forget)
        if listed or forget:
            name_list = opened.name_list()
            if json:
                return show_json([name._asdict() for name in name_list])
            for name in name_list:
                show(" = ".join(filter(None, name)))
            return (
                None if name_list else say("The list is empty. `earmark add --names` starts one.")
            )
        scope.note_undated(opened)
        found = [named for named in opened.names(**vars(scope)) if kind in (None, named.kind)][:top]
    if json:
        return show_json(found)
    if not found:
        return say("No names found.")
    rows = ((n.name, n.kind, n.mentions, n.recordings) for n in found)
    show_table(("name", "kind", "mentions", "recordings"), rows)


def speakers(
    recording: Annotated[str | None, option("an id or name; default: all")] = None,
    /,
    *,
    name: Annotated[tuple[tuple[str, str], ...], _NAME] = (),
    archive: Folder = None,
    filters: Filters = NO_FILTERS,
    json: Json = False,
) -> None:
    if name and not recording:
        raise InputError('Which recording? Write it as: earmark speakers talk.mp3 --name 2 "Ana".')
    with open_archive(archive) as opened:
        if name and recording:
            opened.name_speakers(recording, dict(name))
        filters.note_undated(opened, within=recording)
        found = opened.speakers(within=recording, **vars(filters))
    if json:
        return show_json(found)
    if not found:
        return say("No speakers. They are told apart when audio is added.")
    rows = []
    for s in found:
        times = (None if time is None else clock(time) for time in (s.seconds, s.start))
        rows.append((s.recording.id, s.recording.name, s.name, s.suggestion, *times, s.opening))
    show_table(("id", "recording", "speaker", "sounds like", "speaks", "from", "first words"), rows)
