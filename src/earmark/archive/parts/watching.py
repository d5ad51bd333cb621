"""Following folders, and reporting what comes into them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from earmark.archive.parts.base import PathLike, listed_paths
from earmark.archive.parts.recordings import Recordings
from earmark.archive.store import unreported
from earmark.core import progress
from earmark.core.limits import SETTLE_SECONDS
from earmark.core.transcript import (
    Frame,
    Recording,
    WordRange,
    overlap,
)


class Watching(Recordings):
    def watch(
        self,
        folders: PathLike | Iterable[PathLike],
        *,
        settle: float = SETTLE_SECONDS,
        **options: Any,
    ) -> Iterator[tuple[Recording, list[Frame]]]:
        """Add what is in these folders and what comes, for ever, and give each one's incidents.

        A file is taken when it has not changed for `settle` seconds. `options` are those of `add`.
        A recording counts as reported when the next is asked for. Until then, a new watch of its
        folder gives it again.
        """
        from earmark.archive import watching
        from earmark.archive.addition import Addition
        from earmark.archive.ingest import Ingest
        from earmark.pipeline.following import finished

        watched, broken = listed_paths(folders), set[int]()
        addition = partial(Addition.checked, self._database, **options)
        addition()
        watching.check(watched, settle)
        with self.alerting():
            for paths in chain([[]], finished(watched, settle)):
                if paths:
                    Ingest(replace(addition(), is_watched=True)).run(paths)
                # Before a file replaces its own beginning, whose alerts it must not repeat.
                self._sentry.catch_up()
                yield from self._unreported(watched, broken)

    def _unreported(
        self, folders: list[Path], broken: set[int]
    ) -> Iterator[tuple[Recording, list[Frame]]]:
        """Those that fail join `broken`, and wait for the next watch."""
        with self._database.reading() as connection:
            waiting = unreported.under(connection, folders)
        for id in sorted(waiting.keys() - broken):
            try:
                news = self._news(self.recording(id), waiting[id])
            except Exception as error:  # One recording must not end the watch.
                progress.log.error("The incidents of recording %d are not reported: %s", id, error)
                broken.add(id)
                continue
            if news[1] or waiting[id] is None:
                yield news
            with self._database.writing() as connection:
                unreported.forget(connection, id)

    def _news(
        self, recording: Recording, words: list[WordRange] | None
    ) -> tuple[Recording, list[Frame]]:
        from earmark.archive.watching import is_reported

        frames = self.incidents(within=recording)
        if words is not None:
            return recording, [f for f in frames if any(overlap(f.word_range, w) for w in words)]
        reported = list(self._replace_beginnings(recording)) if recording.audio else []
        return recording, [frame for frame in frames if not is_reported(frame, reported)]

    def _replace_beginnings(self, whole: Recording) -> Iterator[Frame]:
        """If a watched file was added before it was finished: the incidents reported then."""
        from earmark.archive.watching import is_beginning

        for part in self.recordings(source=whole.source):
            is_namesake = (part.name, part.audio) == (whole.name, whole.audio) and part != whole
            if is_namesake and is_beginning(self.transcript(part), self.transcript(whole)):
                yield from self.incidents(within=part, dismissed=True)
                if not self.losses(part):
                    self.remove(part)
                    progress.log.info("It replaces recording %d, which was its beginning.", part.id)
