"""Listening for requests."""

import os
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from filelock import FileLock, Timeout

from earmark.archive import uploads
from earmark.archive.archive import Archive
from earmark.core import progress
from earmark.core.errors import ArchiveError, InputError
from earmark.server.activity import Tracker
from earmark.server.app import application
from earmark.server.guard import Access
from earmark.server.models import keeping_models

SECONDS_TO_FINISH = 2


def serve(archive: Archive, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. `announce` is given the address once requests can be made."""
    app = application(archive, access)
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    with _alone(archive), _listening(access.host, port) as listener:
        progress.set_display(Tracker(app.state.activity.steps))
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(access.host, access.host)
        address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        archive.link_to(address)
        with keeping_models():
            announce(address)
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(
            f"Cannot listen on port {port} of {host}: {cause.partition(' (')[0]}. "
            "Choose another with --port or --host."
        ) from error
    # Without this, each small reply waits 40 ms to be sent.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _alone(archive: Archive) -> Iterator[None]:
    """Uploads pass through the archive's own folder: /tmp may be small, shared or in memory."""
    scratch = archive.folder.resolve() / uploads.SCRATCH
    # A command that clears a killed server's scratch holds the lock for a moment.
    lock = FileLock(scratch.with_name(uploads.SERVING), timeout=1, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise ArchiveError(f"{archive.folder} is already being served. Use that page.") from None
    except OSError:
        # An archive that cannot be written takes no uploads, and any number may serve it.
        yield
        return
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(mode=0o700)
    before, tempfile.tempdir = tempfile.tempdir, os.fspath(scratch)
    try:
        yield
    finally:
        tempfile.tempdir = before
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
