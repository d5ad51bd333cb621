"""One station's three threads: for its sound, its words and its storage. None waits for another."""

import gc
import math
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import copy_context
from dataclasses import replace

from earmark.core import progress
from earmark.core.errors import EarmarkError, StorageError
from earmark.core.transcript import Word
from earmark.listening.feed import Feed
from earmark.listening.hour import Hour, Keeper
from earmark.listening.intake import Intake
from earmark.listening.transcribing import Transcribing
from earmark.listening.values import Heard, Station
from earmark.models import runtime
from earmark.pipeline.live import workers
from earmark.pipeline.runs import Options

SECONDS_BETWEEN_LOOKS = 0.2
# A station that is so many seconds behind says so, again after each so many.
WORTH_SAYING, SECONDS_BETWEEN_SAYING = 30.0, 60.0
# While the disk is full, so many hours wait in memory.
MOST_UNSAVED = 12


class Unkept:
    """For listening with no archive. A backlog goes to a file that has no name."""

    def left_over(self) -> list[Hour]:
        return []

    def languages(self) -> dict[str, float]:
        return {}

    def options(self, old: Options) -> Options:
        return old

    def store(self, hour: Hour, is_urgent: bool) -> bool:
        hour.stored(hour.written)
        if hour.is_transcribed:
            hour.tape.release()
        elif hour.tape.is_spooling:
            hour.tape.save(lambda: tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        return hour.is_transcribed

    def show(self, station: Station, words: list[Word]) -> bool:
        return True

    def close(self) -> None:
        pass


class Runner:
    def __init__(self, feed: Feed, options: Options, keeper: Keeper, is_relaxed: bool) -> None:
        self._feed, self._keeper, self._workers = feed, keeper, workers.shared()
        self.tell: Callable[[Heard], None] = lambda heard: None
        self._words = Transcribing(
            feed.name, options, self._workers, is_relaxed, lambda heard: self.tell(heard)
        )
        self._intake = Intake(feed, self._words.woken.set)
        # What an earlier run left untranscribed comes first.
        self._intake.hours += keeper.left_over()
        self._intake.unstored += self._intake.hours
        self._is_transcribed, self.is_done = threading.Event(), threading.Event()
        self.error: Exception | None = None
        self.recordings: list[int] = []
        self._storage_problem: str | None = None
        self._said_behind = -math.inf

    @property
    def station(self) -> Station:
        intake, hour = self._intake, next(iter(list(self._intake.hours)), None)
        problem = str(self.error) if self.error else self._storage_problem or intake.problem
        state = intake.state if not self.is_done.is_set() else "failed" if self.error else "ended"
        recording = (hour and hour.recording) or next(reversed(self.recordings), None)
        found = state, round(intake.behind, 1), problem, recording
        return Station(self._feed.name, self._feed.address, *found)

    def start(self) -> None:
        for work in (self._take_in, self._transcribe, self._store):
            name = f"earmark{work.__name__}"
            threading.Thread(target=copy_context().run, args=[work], name=name, daemon=True).start()

    def stop(self) -> None:
        self._intake.end()

    def abandon(self) -> None:
        self._words.is_abandoned = True
        self.stop()

    def _take_in(self) -> None:
        try:
            self._intake.run()
        except Exception as error:
            self.error = error
        finally:
            self._intake.end()

    def _transcribe(self) -> None:
        intake, words = self._intake, self._words
        try:
            while not words.is_abandoned:
                words.woken.clear()
                is_ended = intake.is_ended
                if intake.hours:
                    self._workers.stations.add(self)
                    # After a silence, the next word must not wait for a model.
                    with runtime.current().loaded.holding():
                        words.run(intake.hours[0], intake, self._keeper.languages())
                    intake.hours.popleft()
                    self._workers.stations.discard(self)
                    # Python counts objects, and would let an hour's few large arrays pile up.
                    gc.collect()
                elif is_ended:
                    break
                else:
                    words.woken.wait()
        except Exception as error:
            self.error = error
            self.stop()
        finally:
            self._workers.stations.discard(self)
            self._is_transcribed.set()

    def _store(self) -> None:
        try:
            with progress.shown_by(lambda *_: nullcontext(progress.ignore)):
                self._show()
                while not self._is_transcribed.wait(SECONDS_BETWEEN_LOOKS):
                    self._store_all(False)
                    self._show()
                self._store_all(True)
            if self._storage_problem:
                raise StorageError(
                    f"Not all of {self._feed.name} was stored. {self._storage_problem}"
                )
        except Exception as error:
            self.error = self.error or error
            self.abandon()
        finally:
            for hour in self._intake.unstored:
                hour.tape.release()
            self._keeper.close()
            self.is_done.set()

    def _store_all(self, is_urgent: bool) -> None:
        unstored, problem = self._intake.unstored, None
        for hour in list(unstored):
            try:
                if self._keeper.store(hour, is_urgent):
                    unstored.remove(hour)
            except OSError as error:
                problem = f"Cannot write the audio: {error.strerror}. Make room on its disk."
            except EarmarkError as error:
                problem = str(error)
            if hour.recording and hour.recording not in self.recordings[-len(unstored) - 1 :]:
                self.recordings.append(hour.recording)
        if problem and not self._storage_problem:
            progress.log.error("%s: %s What is heard waits in memory.", self._feed.name, problem)
        elif self._storage_problem and not problem:
            progress.log.info("%s: all that was waiting is stored.", self._feed.name)
        self._storage_problem = problem
        unsaved = [hour for hour in list(unstored) if not hour.tape.is_saved]
        if problem and len(unsaved) > MOST_UNSAVED:
            progress.log.error("%s: an hour that could not be stored is lost.", self._feed.name)
            unsaved[0].is_removed = True
            unstored.remove(unsaved[0])

    def _show(self) -> None:
        station, hour = self.station, next(iter(list(self._intake.hours)), None)
        written = (*hour.written.closed[-3:], *hour.written.open) if hour else ()
        words = [*(w for own in written for w in own.words), *(hour.provisional if hour else ())]
        if not self._keeper.show(
            replace(station, recording=hour.recording) if hour else station, words
        ):
            self.stop()
        self._words.options = self._keeper.options(self._words.options)
        is_due = time.monotonic() - self._said_behind >= SECONDS_BETWEEN_SAYING
        is_waited_for = self._feed.can_wait and self._intake.is_ahead
        if station.behind < WORTH_SAYING / 3 and self._said_behind > -math.inf:
            self._said_behind = -math.inf
            progress.log.info("%s has caught up.", station.source)
        elif station.behind >= WORTH_SAYING and is_due and not is_waited_for:
            self._said_behind = time.monotonic()
            message = "%s is %.0f s behind. Its sound is kept, and none is skipped."
            progress.log.warning(message, station.source, station.behind)
