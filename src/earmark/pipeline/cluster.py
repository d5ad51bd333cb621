"""Tasks done by the workers of a Dask cluster, who are sent sound and so need no shared disk."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from ipaddress import ip_address
from math import inf
from pkgutil import resolve_name
from typing import Any
from urllib.parse import urlsplit

from earmark.core import __version__, progress
from earmark.core.errors import ClusterError, ModelError
from earmark.core.extras import needs
from earmark.core.journal import Outcome
from earmark.formats.name_lists import Name
from earmark.models.runtime import Result, Runtime, in_background, once
from earmark.pipeline.tasks import Task, fingerprint
from earmark.recognition.decoding.biasing import UNBIASED, Biasing
from earmark.recognition.names.name_list import NameList

with needs("cluster"):
    import dask.config
    from distributed import Client, KilledWorker, Queue, get_worker, wait

SECONDS_TO_CONNECT, SECONDS_BETWEEN_COUNTS = 10, 5


class Cluster:
    """Dask gives the tasks of a worker that dies to another."""

    def __init__(self, client: Any, names: Sequence[Name]) -> None:
        self._client, self._fingerprint = client, fingerprint()
        # A task, not scattered data, so that it too outlives a worker.
        self._names = client.submit(partial(tuple, names), key=f"names-{client.id}")
        self._workers, self._counted = [1], -inf

    def workers(self) -> list[int]:
        """The number of threads of each. While there is none, work is queued as for one."""
        if time.monotonic() - self._counted > SECONDS_BETWEEN_COUNTS:
            self._workers = list(self._client.nthreads().values()) or [1]
            self._counted = time.monotonic()
        return self._workers

    def threads(self) -> int:
        return sum(self.workers())

    def submit(self, task: Task) -> Future[Outcome]:
        return self.start(partial(_perform, task, self._fingerprint), self._names)

    def start(self, work: Callable[..., Result], *arguments: object) -> Future[Result]:
        # Dask would advise scattering a large file, but that would not outlive a worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            # In a partial, Dask does not look through the work for its own keys.
            future: Future[Result] = self._client.submit(partial(work), *arguments, pure=False)
        return future

    def wait(self, futures: list[Any], seconds: float) -> None:
        """Until one of them is done, but no longer than this."""
        with self._client.as_current(), suppress(TimeoutError):
            wait(futures, seconds, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]

    def queue(self, name: str) -> Any:
        return Queue(name, self._client)  # type: ignore[no-untyped-call]


@contextmanager
def connected(address: str, names: Sequence[Name] = ()) -> Iterator[Cluster]:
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
            _check_versions(client)
            yield Cluster(client, names)
    except (CancelledError, KilledWorker, OSError) as error:
        raise ClusterError(
            f"The cluster at {address} stopped working ({type(error).__name__}). "
            "Check its scheduler and its workers' memory; the same command then carries on."
        ) from error


def _check_versions(client: Any) -> None:
    """Another version could not even read a task, so this asks with the standard library alone."""
    question = resolve_name, "earmark:__version__"
    answers = client.run(*question, on_error="return")
    try:
        answers[client.scheduler.address] = client.run_on_scheduler(*question)
    except ImportError as error:
        answers[client.scheduler.address] = error
    for address, own in answers.items():
        # Any other error is of a worker that is just leaving.
        if isinstance(own, str | ImportError) and own != __version__:
            has = f"Earmark {own}" if isinstance(own, str) else "no Earmark"
            raise ClusterError(f"{address} has {has}. Install {__version__} there and restart it.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


@lru_cache(2)
def _guide(names: tuple[Name, ...]) -> Biasing:
    return UNBIASED.with_names(NameList(list(names)))


@once
def _own_runtime() -> Runtime:
    """Earmark's threads do the work, and there are as many as the worker was given."""
    return Runtime({"EARMARK_THREADS": str(get_worker().state.nthreads), **os.environ})


@contextmanager
def as_worker(wanted: dict[str, str], found: Callable[[], dict[str, str]]) -> Iterator[None]:
    """Refuses the work unless the worker's fingerprint is the one that is wanted."""
    with _own_runtime().active():
        own = found()
        if unlike := next((key for key in wanted | own if wanted.get(key) != own.get(key)), None):
            raise ModelError(
                f"A worker differs from this computer in its {unlike}. Make them the same."
            )
        yield


def _perform(task: Task, wanted: dict[str, str], names: tuple[Name, ...]) -> Outcome:
    with as_worker(wanted, fingerprint):
        return in_background(task.perform, _guide(names)).result()
