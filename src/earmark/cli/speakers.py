"""`speakers`."""

from argparse import Namespace

from earmark.cli.recordings import filters, open_archive
from earmark.cli.terminal import say, show_json, show_table
from earmark.core.errors import InputError
from earmark.core.times import clock


def speakers(options: Namespace) -> None:
    if options.name and not options.recording:
        raise InputError('Which recording? Write it as: earmark speakers talk.mp3 --name 2 "Ana".')
    with open_archive(options) as archive:
        if options.name:
            archive.name_speakers(options.recording, dict(options.name))
        found = archive.speakers(within=options.recording, **filters(options))
    if options.json:
        return show_json(found)
    if not found:
        return say("No speakers. They are told apart when audio is added.")
    rows = (
        (
            s.recording.id,
            s.recording.name,
            s.name,
            s.suggestion,
            None if s.seconds is None else clock(s.seconds),
            None if s.start is None else clock(s.start),
            s.opening,
        )
        for s in found
    )
    show_table(("id", "recording", "speaker", "sounds like", "speaks", "from", "first words"), rows)
