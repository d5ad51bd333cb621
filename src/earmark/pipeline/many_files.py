"""Sharing many files out among a cluster's workers, who then do all but the storing."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, groupby
from math import ceil
from operator import itemgetter
from pathlib import Path
from typing import Any, Generic
from uuid import uuid4

from earmark.core import progress
from earmark.core.transcript import Transcript
from earmark.pipeline.cluster import Cluster, connected
from earmark.pipeline.file_tasks import Done, Extra, File, FileTask, News, fingerprint_of
from earmark.pipeline.groups import Group, grouped, seconds_of
from earmark.pipeline.recognising import TRANSCRIBING
from earmark.pipeline.runs import Input, Options, Result
from earmark.pipeline.stages import process

# The scheduler holds each task that is under way in its memory.
MOST_BYTES = 250_000_000
# One task keeps about so many threads busy, and each worker has one more at hand.
THREADS_PER_TASK = 8
# One computer cuts speech into pieces fast enough for about so many.
THREADS_FED_BY_PIECES = 16
SECONDS_BETWEEN_LOOKS = 0.5


def on_cluster(
    inputs: Sequence[Input], options: Options, finish: Callable[[Transcript], Extra]
) -> Iterator[tuple[Result, Extra | None]]:
    """As `process`, with what `finish` made of each transcript if a worker had the whole file."""
    with connected(str(options.scheduler)) as cluster:
        plan = zip(groups := grouped(inputs), going_whole(groups, cluster.workers()), strict=True)
        for is_whole, entries in groupby(plan, itemgetter(1)):
            run = [group for group, _ in entries]
            if is_whole:
                yield from _Sharing(cluster, options, finish).results(run)
            else:
                yield from ((result, None) for result in process([*chain(*run)], options))


def going_whole(groups: Sequence[Group], workers: Sequence[int]) -> list[bool]:
    """Whether each goes to one of the `workers`, given by their threads, or to all in pieces."""
    others = min(len(workers), ceil(THREADS_FED_BY_PIECES / max(workers))) - 1

    def fitting(run: Sequence[Group]) -> list[bool]:
        # The others may have to wait for it, but for no more than half as long as they worked.
        most = seconds_of(chain(*run)) / 2
        return [seconds_of(g) * others <= most and sum(map(_size, g)) <= MOST_BYTES for g in run]

    chosen = []
    for fits, entries in groupby(zip(groups, fitting(groups), strict=True), itemgetter(1)):
        run = [group for group, _ in entries]
        chosen += [fits and all(fitting(run))] * len(run)
    return chosen


def _size(input: Input) -> int:
    with suppress(OSError):
        return input.audio.stat().st_size if isinstance(input.audio, Path) else 0
    return 0


@dataclass
class _Running:
    group: Group
    future: Any
    reached: float = 0

    def reach(self, seconds: float) -> float:
        """The gain. A task whose worker died starts again, and each side of a call counts."""
        before = self.reached
        self.reached = min(max(before, seconds), seconds_of(self.group))
        return self.reached - before


class _Sharing(Generic[Extra]):
    def __init__(
        self, cluster: Cluster, options: Options, finish: Callable[[Transcript], Extra]
    ) -> None:
        self._cluster, self._queue = cluster, cluster.queue(name := f"news-{uuid4().hex}")
        self._settings = options, finish, fingerprint_of(options), name
        self._running: dict[int, _Running] = {}
        self._done: dict[int, list[Done[Extra]]] = {}

    def results(self, groups: list[Group]) -> Iterator[tuple[Result, Extra | None]]:
        waiting = enumerate(groups)
        with (
            closing(self._queue),
            progress.task(TRANSCRIBING, seconds_of(chain(*groups))) as advance,
        ):
            for number in range(len(groups)):
                while number not in self._done:
                    self._start(waiting)
                    self._look(advance)
                # So that the workers are busy while these are stored.
                self._start(waiting)
                for result, extra, messages in self._done.pop(number):
                    for level, text in messages:
                        progress.log.log(level, "%s", text)
                    yield result, extra

    def _start(self, waiting: Iterator[tuple[int, Group]]) -> None:
        most = sum(-(-own // THREADS_PER_TASK) + 1 for own in self._cluster.workers())
        while len(self._running) < most and (entry := next(waiting, None)):
            number, group = entry
            task = FileTask(number, list(map(File.of, group)), *self._settings)
            self._running[number] = _Running(group, self._cluster.start(task.perform))

    def _look(self, advance: progress.Advance) -> None:
        self._cluster.wait([own.future for own in self._running.values()], SECONDS_BETWEEN_LOOKS)
        # Before the news is read, so that none comes in for a file that has been stored.
        ended = [number for number, own in self._running.items() if own.future.done()]
        for packed in self._queue.get(batch=True):
            news: News = pickle.loads(packed)
            if own := self._running.get(news.task):
                advance(own.reach(news.seconds))
                for file, key, outcome in news.outcomes:
                    if journal := own.group[file].journal:
                        journal.put(key, outcome)
        for number in ended:
            own = self._running.pop(number)
            self._done[number] = own.future.result()
            advance(own.reach(seconds_of(own.group)))
        advance(0)  # Whoever shows the progress may want to stop.
