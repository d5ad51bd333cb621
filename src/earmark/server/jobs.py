"""The queue of uploads. Each has a note in its folder, so the queue outlives the server."""

import json
import logging
import os
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from earmark.archive import uploads
from earmark.archive.archive import Archive
from earmark.core import progress
from earmark.core.errors import EarmarkError, InputError, MissingError
from earmark.core.files import write_text
from earmark.server.activity import Step, Stopped, Tracker

NOTE = ".job.json"
MOST_FINISHED = 200


@dataclass
class Job:
    """`recordings` holds the ids of those that it has added."""

    id: str
    files: list[str]
    options: dict[str, Any]
    created: float = field(default_factory=time.time)
    state: Literal["arriving", "waiting", "running", "done", "failed", "cancelled"] = "arriving"
    steps: list[Step] = field(default_factory=list)
    recordings: list[int] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)


class Jobs:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._changed = archive, threading.Condition()
        self._jobs: dict[str, Job] = {}
        self._tracker, self._is_closing = Tracker(), False
        notes = (folder / NOTE for folder in uploads.folders(archive.folder))
        found = [Job(**json.loads(note.read_bytes())) for note in notes if note.exists()]
        for job in sorted(found, key=lambda job: job.created):
            if job.state in ("waiting", "failed"):
                self._jobs[job.id] = job
            else:
                self._clear(job)
        self._worker = threading.Thread(target=self._work, name="earmark-jobs", daemon=True)
        self._worker.start()

    def close(self, patience: float = 5) -> None:
        """What is unfinished carries on when the archive is next served."""
        with self._changed:
            self._is_closing = True
            self._tracker.stop.set()
            self._changed.notify_all()
        self._worker.join(patience)

    def all(self) -> list[Job]:
        with self._changed:
            return list(self._jobs.values())

    def find(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            raise MissingError("There is no such upload. It may have been cancelled.")
        return job

    def submit(
        self, files: Sequence[tuple[str, Callable[[Path], None]]], options: dict[str, Any]
    ) -> Job:
        """`files` holds each one's name, and a function that saves it."""
        folder = uploads.new_folder(self._archive.folder)
        job = Job(folder.name, [], options)
        try:
            self._note(job)
            for name, save in files:
                save(path := uploads.new_file(folder, name))
                job.files.append(path.name)
            return self._queue(job)
        except BaseException:
            shutil.rmtree(folder)
            raise

    def retry(self, id: str) -> Job:
        with self._changed:
            job = self.find(id)
            return self._queue(job) if job.state == "failed" else job

    def cancel(self, id: str) -> Job:
        """Also takes a finished or failed one off the list."""
        with self._changed:
            job = self.find(id)
            was, job.state = job.state, "cancelled"
            del self._jobs[id]
            if was == "running":
                # A full disk must not keep it from stopping.
                with suppress(InputError):
                    self._note(job)
                self._tracker.stop.set()
            elif was != "done":
                self._clear(job)
            return job

    def _queue(self, job: Job) -> Job:
        with self._changed:
            job.state, job.messages = "waiting", []
            self._note(job)
            self._jobs[job.id] = job
            self._changed.notify_all()
            return job

    def _folder(self, job: Job) -> Path:
        return uploads.root(self._archive.folder) / job.id

    def _note(self, job: Job) -> None:
        write_text(self._folder(job) / NOTE, json.dumps(asdict(job) | {"steps": []}))

    def _clear(self, job: Job, keeping: Sequence[str] = ()) -> None:
        """Delete all of the upload but the audio of recordings."""
        used = {recording.audio for recording in self._archive.recordings()}
        listed = sorted(self._folder(job).iterdir(), key=lambda path: path.name == NOTE)
        paths = [path for path in listed if path not in used and path.name not in keeping]
        for path in paths:
            uploads.discard(self._archive.folder, path)
        self._archive.abandon(paths)

    def _work(self) -> None:
        while job := self._next():
            try:
                has_failed = self._add(job)
                with self._changed:
                    self._finish(job, has_failed)
            except (EarmarkError, OSError) as error:
                job.state, job.messages = "failed", [str(error)]

    def _next(self) -> Job | None:
        with self._changed:
            while not self._is_closing:
                if job := next((j for j in self._jobs.values() if j.state == "waiting"), None):
                    job.state, self._tracker = "running", Tracker(job.steps)
                    return job
                self._changed.wait()
        return None

    def _add(self, job: Job) -> bool:
        folder, listener = self._folder(job), _Warnings(job.messages)
        paths = [folder / name for name in job.files]
        progress.log.addHandler(listener)
        try:
            added = self._tracker.run(lambda: self._archive.add(paths, **job.options))
            job.recordings += [recording.id for recording in added.recordings]
            job.messages += [f"{path.name}: {reason}." for path, reason in added.skipped]
            if failed := [path.name for path, _ in added.failed]:
                self._clear(job, keeping=[*failed, NOTE])
                job.files = failed
            return bool(failed)
        except Stopped:
            pass
        except EarmarkError as error:
            job.messages.append(str(error))
        except Exception as error:  # One upload must not stop those behind it.
            progress.log.exception("Adding %s failed: %r", job.files[0], error)
        finally:
            progress.log.removeHandler(listener)
            job.messages[:] = [text.replace(f"{folder}{os.sep}", "") for text in job.messages]
        return True

    def _finish(self, job: Job, has_failed: bool) -> None:
        if job.state == "cancelled":
            self._clear(job)
        elif not has_failed:
            self._clear(job)
            job.state = "done"
        elif not self._is_closing:
            job.state = "failed"
            self._note(job)
        for old in [j for j in self._jobs.values() if j.state == "done"][:-MOST_FINISHED]:
            del self._jobs[old.id]


class _Warnings(logging.Handler):
    """Collects those of the thread that makes it."""

    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._messages, self._thread = messages, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self._messages:
            self._messages.append(record.getMessage())
