"""From files to transcripts, with every core kept busy across the borders between files."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, takewhile
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from earmark.audio.decode import Audio
from earmark.audio.pieces import cut, within
from earmark.audio.windows import pack
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.files import user_path
from earmark.core.journal import Journal, Outcome
from earmark.core.times import span
from earmark.core.transcript import Transcript
from earmark.formats.name_lists import Name, Names, as_names
from earmark.models import text_language
from earmark.models.languages import language_code, taught_codes
from earmark.models.runtime import in_background, in_order
from earmark.pipeline.tasks import Executor, LocalExecutor, Task
from earmark.recognition import router
from earmark.recognition.decoding.biasing import UNBIASED, Biasing
from earmark.recognition.decoding.name_bias import NameBias
from earmark.recognition.names.spelling import Speller
from earmark.recognition.networks import parakeet
from earmark.recognition.recognisers.taught import name_speller
from earmark.recognition.router import EUROPEAN, Stretch
from earmark.recognition.segmenting import Utterance, segments
from earmark.speakers.diarisation import as_count, label
from earmark.text.chinese import wants_traditional
from earmark.translation.speech import translated

Item = TypeVar("Item")
# What remains to be done, if anything, and how its outcome becomes items.
_Job = tuple[Task | None, Callable[[Outcome], list[Item]]]


def transcribe(
    path: str | os.PathLike[str],
    *,
    language: str | None = None,
    names: Names = (),
    translate: bool = False,
    speakers: bool | int = False,
    region: str | Iterable[str] | None = None,
) -> Transcript:
    """The words of an audio or video file, with their times, and in English too if asked.

    `speakers` is `True` to tell them apart, or their number if it is known.
    """
    (result,) = transcribe_all(
        [user_path(path)],
        language=language,
        names=names,
        translate=translate,
        speakers=speakers,
        region=region,
    )
    if isinstance(result, InputError):
        raise result
    return result


@dataclass(eq=False)
class _File:
    path: Path
    only: Sequence[tuple[float, float]] | None
    journal: Journal | None
    seconds: float = 0.0
    error: InputError | None = None


def transcribe_all(
    paths: Sequence[Path],
    *,
    language: str | None = None,
    names: Names = (),
    translate: bool = False,
    region: str | Iterable[str] | None = None,
    speakers: bool | int = False,
    whisper_only: bool = False,
    only: Sequence[tuple[float, float]] | None = None,
    biasing: Biasing = UNBIASED,
    journals: Mapping[Path, Journal] | None = None,
    scheduler: str | None = None,
) -> Iterator[Transcript | InputError]:
    """A result for each file, in order, as soon as it is ready. `only` limits it to those times."""
    speller, count = None, as_count(speakers)
    listed = as_names(names)
    if region:
        from earmark.places.regional import regional_names

        listed += regional_names(region)
    if listed:
        biasing, speller = biasing.with_source(partial(NameBias, listed)), Speller(listed)
    code = language_code(language) if language else None
    if not code:
        in_background(text_language.load)
    as_taught = name_speller()
    files = (_File(path, only, (journals or {}).get(path)) for path in paths)
    with (
        _executor(scheduler, listed, biasing) as executor,
        progress.task("Transcribing", sum(map(_expected_seconds, paths))) as advance,
    ):
        heard = _across_files(executor, ((f, _first_jobs(f, code, whisper_only)) for f in files))
        second = ((file, _second_jobs(stretches, code, whisper_only)) for file, stretches in heard)
        for file, said in _across_files(executor, second):
            listened = list(_reported(file, said, advance))
            found = segments(listened, file.seconds, wants_traditional(language or ""))
            found = tuple(map(as_taught, found))
            transcript = Transcript(tuple(map(speller, found)) if speller else found, file.seconds)
            _explain_gaps(file.path, transcript, code)
            if speakers and not file.error:
                transcript = label(file.path, transcript, count).transcript
            yield file.error or (translated(file.path, transcript) if translate else transcript)


def _executor(
    scheduler: str | None, names: list[Name], biasing: Biasing
) -> AbstractContextManager[Executor]:
    if scheduler is None:
        return nullcontext(LocalExecutor(biasing))
    from earmark.pipeline.cluster import connected

    return connected(scheduler, names)


def _across_files(
    executor: Executor, work: Iterable[tuple[_File, Iterable[_Job[Item]]]]
) -> Iterator[tuple[_File, Iterator[Item]]]:
    """Run the jobs of all files as one stream, and give each file its own results."""

    def start(file: _File, task: Task | None) -> tuple[bytes | None, Future[Outcome]]:
        """With the key to keep its outcome under, if that is new."""
        key = task.key() if task and file.journal else None
        known = file.journal.get(key) if key and file.journal else None
        if task and known is None:
            return key, executor.submit(task)
        ready: Future[Outcome] = Future()
        ready.set_result(known or ())
        return None, ready

    def finished() -> Iterator[tuple[_File, list[Item] | None]]:
        # An empty last job lets a file end without waiting for the next one's first result.
        started = (
            ((file, job, key), future)
            for file, jobs in work
            for job in chain(jobs, [None])
            for key, future in [start(file, job[0] if job else None)]
        )
        for (file, job, key), outcome in in_order(started, executor.threads):
            if key and file.journal:
                file.journal.put(key, outcome)
            yield file, job[1](outcome) if job else None

    for file, entries in groupby(finished(), itemgetter(0)):
        results = takewhile(lambda result: result is not None, map(itemgetter(1), entries))
        yield file, chain.from_iterable(results)


def _first_jobs(file: _File, code: str | None, whisper_only: bool) -> Iterator[_Job[Stretch]]:
    try:
        with Audio(file.path) as audio:
            pieces = cut(audio.blocks(quiet=file.only is not None))
            if file.only is not None:
                pieces = within(pieces, file.only)
            for stretch in map(Stretch, pieces) if code or whisper_only else router.sample(pieces):
                if whisper_only or (code and code not in parakeet.LANGUAGES):
                    yield _done([stretch])
                else:
                    task = Task("told" if code else "first", stretch, code)
                    yield task, task.stretches
            file.seconds = audio.seconds_read
    except InputError as error:
        file.error = error


def _second_jobs(
    stretches: Iterable[Stretch], code: str | None, whisper_only: bool
) -> Iterator[_Job[Utterance]]:
    taught = taught_codes()
    fixed = router.UNSURE if whisper_only else EUROPEAN if code in parakeet.LANGUAGES else code
    routed = ((fixed, stretch) for stretch in stretches) if fixed else router.route(stretches)
    for route, run in groupby(routed, itemgetter(0)):
        if route == EUROPEAN:
            yield from (_european(stretch, code) for _, stretch in run)
            continue
        for window in map(Stretch, pack(stretch.piece for _, stretch in run)):
            # Whisper's own name for a taught language leads here too.
            is_taught = route in taught
            task = Task("taught", window, route) if is_taught else Task("whisper", window, code)
            yield task, task.said


def _european(stretch: Stretch, code: str | None) -> _Job[Utterance]:
    def said(heard: list[Stretch]) -> list[Utterance]:
        return [
            Utterance(s.words, code) if s.words else Utterance.not_understood(s.piece)
            for s in heard
        ]

    if stretch.words is not None:
        return _done(said([stretch]))
    task = Task("told", stretch)
    return task, lambda outcome: said(task.stretches(outcome))


def _done(items: list[Item]) -> _Job[Item]:
    return None, lambda _: items


def _expected_seconds(path: Path) -> float:
    with suppress(InputError), Audio(path) as audio:
        return audio.expected_seconds or 0
    return 0


def _reported(
    file: _File, heard: Iterable[Utterance], advance: progress.Advance
) -> Iterator[Utterance]:
    reached = 0.0
    for said in heard:
        end = said.missed[1] if said.missed else said.words[-1].end
        advance(end - reached)
        reached = end
        yield said
    advance(file.seconds - reached)


def _explain_gaps(path: Path, transcript: Transcript, code: str | None) -> None:
    gaps = [span(s.start, s.end) for s in transcript.segments if not s.understood]
    if gaps:
        times = ", ".join(gaps[:3]) + (f" and {len(gaps) - 3} more" if len(gaps) > 3 else "")
        remedy = (
            "Try it without --language"
            if code
            else "If you know its language, give it with --language or `earmark teach` it"
        )
        if not code and (taught := taught_codes()):
            remedy = f"If it is {' or '.join(taught)}, say so with --language"
        progress.log.warning(
            "%s: speech at %s was not understood, and is not searched. %s, or put a typed "
            "transcript of the same name beside it and add that.",
            path,
            times,
            remedy,
        )
