"""`mcp`."""

import sys

from earmark.cli.options import Folder, open_archive
from earmark.cli.terminal import say
from earmark.core.extras import needs


def mcp(*, archive: Folder = None) -> None:
    with needs("mcp"):
        from earmark.server.assistant import build
    with open_archive(archive) as opened:
        if sys.stdin.isatty():
            say("This is for an assistant to start, not to be typed to. Ctrl-D stops it.")
        build(opened).run("stdio")
