"""Tasks done by the workers of a Dask cluster, who are sent speech and so need no shared disk."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from earmark.core import progress
from earmark.core.errors import ClusterError, ModelError
from earmark.core.extras import needs
from earmark.core.journal import Outcome
from earmark.formats.name_lists import Name
from earmark.pipeline.tasks import Task, fingerprint
from earmark.recognition.decoding.biasing import UNBIASED, Biasing
from earmark.recognition.decoding.name_bias import NameBias

with needs("cluster"):
    from distributed import Client, KilledWorker

SECONDS_TO_CONNECT, SECONDS_BETWEEN_COUNTS = 10, 5


class Cluster:
    """Dask gives the tasks of a worker that dies to another."""

    def __init__(self, client: Any, names: Sequence[Name]) -> None:
        self._client, self._fingerprint = client, fingerprint()
        # A task, not scattered data, so that it too outlives a worker.
        self._names = client.submit(partial(tuple, names), key=f"names-{client.id}")
        self._threads, self._counted = 0, 0.0

    def threads(self) -> int:
        if time.monotonic() - self._counted > SECONDS_BETWEEN_COUNTS:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(self._threads, 1)

    def submit(self, task: Task) -> Future[Outcome]:
        # In a partial, Dask does not look through the task for its own keys.
        work = partial(_perform, task, self._fingerprint)
        future: Future[Outcome] = self._client.submit(work, self._names, pure=False)
        return future


@contextmanager
def connected(address: str, names: Sequence[Name]) -> Iterator[Cluster]:
    try:
        place = urlsplit(address if "://" in address else f"tcp://{address}")
        if place.scheme != "tls" and not _is_loopback(place.hostname or ""):
            raise ClusterError(
                f"Speech would go to {address} unencrypted. Give a tls:// address, or reach the "
                "scheduler through a tunnel on 127.0.0.1."
            )
        connect: Any = Client  # It has no types.
        client = connect(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "Check that it runs, and its address and certificates."
        ) from error
    try:
        with client:
            if not client.nthreads():
                with progress.task("Waiting for a worker"):
                    client.wait_for_workers(1)
            yield Cluster(client, names)
    except (CancelledError, KilledWorker, OSError) as error:
        raise ClusterError(
            f"The cluster at {address} stopped working ({type(error).__name__}). "
            "Check its scheduler and its workers' memory; the same command then carries on."
        ) from error


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


@lru_cache(2)
def _guide(names: tuple[Name, ...]) -> Biasing:
    return UNBIASED.with_source(partial(NameBias, list(names))) if names else UNBIASED


def _perform(task: Task, wanted: dict[str, str], names: tuple[Name, ...]) -> Outcome:
    own = fingerprint()
    if unlike := next((key for key in wanted | own if wanted.get(key) != own.get(key)), None):
        raise ModelError(
            f"A worker differs from this computer in its {unlike}. Make them the same."
        )
    return task.perform(_guide(names))
