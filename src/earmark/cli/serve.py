"""`serve`."""

import os
import secrets
import sys
import threading
import webbrowser
from argparse import Namespace
from urllib.parse import quote

from earmark.cli.recordings import open_archive
from earmark.cli.terminal import say
from earmark.core.errors import InputError
from earmark.server import server
from earmark.server.guard import Access


def serve(options: Namespace) -> None:
    if not options.host:
        raise InputError("--host is empty. Give an address, such as 127.0.0.1.")
    chosen = options.token if options.token is not None else os.environ.get("EARMARK_TOKEN") or None
    access = Access(secrets.token_urlsafe(24) if chosen is None else chosen, options.host)

    def announce(address: str) -> None:
        say(f"Serving {archive.folder}. Ctrl-C stops it. Open this link:")
        print(f"{address}/?token={quote(access.token, safe='')}", flush=True)
        if not access.is_local:
            say("Other computers can reach it. Nothing is encrypted, so trust the network.")
        if options.browser and _has_screen():
            link = f"{address}/?token={access.ticket}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    with open_archive(options, create=True) as archive:
        server.serve(archive, access, options.port, announce)


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    has_display = sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))
    return has_display and sys.stdout.isatty()
