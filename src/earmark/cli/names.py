"""`names`."""

from argparse import Namespace

from earmark.cli.recordings import filters, open_archive
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.core.errors import InputError


def names(options: Namespace) -> None:
    narrowing = (options.kind, options.top, options.within, *filters(options).values())
    if (options.list or options.forget) and any(narrowing):
        raise InputError("The name list cannot be filtered. Leave out the other options.")
    with open_archive(options) as archive:
        if options.forget:
            archive.forget_names(options.forget)
        if options.list or options.forget:
            listed = archive.name_list()
            if options.json:
                return show_json([name._asdict() for name in listed])
            for name in listed:
                show(" = ".join(filter(None, name)))
            return None if listed else say("The list is empty. `earmark add --names` starts one.")
        found = archive.names(within=options.within, **filters(options))
    found = [named for named in found if options.kind in (None, named.kind)][: options.top]
    if options.json:
        show_json(found)
    elif not found:
        say("No names found.")
    else:
        rows = ((n.name, n.kind, n.mentions, n.recordings) for n in found)
        show_table(("name", "kind", "mentions", "recordings"), rows)
