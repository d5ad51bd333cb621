"""From sources to their utterances, with every core kept busy across the borders between files."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from earmark.audio.pieces import cut, within
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.journal import Outcome
from earmark.models import text_language
from earmark.models.catalogue import WHISPER
from earmark.models.runtime import in_background
from earmark.models.store import made_by
from earmark.pipeline.runs import Options, Run
from earmark.pipeline.tasks import Executor, Item, Job, LocalExecutor, Task, across_files
from earmark.recognition import first_pass, router
from earmark.recognition.decoding.name_bias import NameBias
from earmark.recognition.first_pass import Stretch
from earmark.recognition.recognisers.protocol import Utterance
from earmark.recognition.scraps import is_scrap, without_lone_scraps


def recognise(runs: Sequence[Run], options: Options) -> Generator[Iterator[Utterance], None, None]:
    """The utterances of each run. Each must be used up before the next is taken."""
    if not options.code:
        in_background(text_language.load)
    seconds = sum(run.source.expected_seconds() or 0 for run in runs if run.source)
    with _executor(options) as executor, progress.task("Transcribing", seconds) as advance:
        tried = across_files(executor, ((run, _first_jobs(run)) for run in runs))
        for run, found in across_files(executor, ((r, _second_jobs(r, s)) for r, s in tried)):
            yield _reported(run, without_lone_scraps(found), advance)


def _executor(options: Options) -> AbstractContextManager[Executor]:
    names, biasing = options.expected_names, options.biasing
    if options.scheduler is not None:
        from earmark.pipeline.cluster import connected

        return connected(options.scheduler, names)
    return nullcontext(
        LocalExecutor(biasing.with_source(partial(NameBias, names)) if names else biasing)
    )


def _first_jobs(run: Run) -> Iterator[Job[Stretch]]:
    assert run.source
    only = run.input.only
    pieces = cut(run.source.blocks(quiet=only is not None))
    pieces = pieces if only is None else within(pieces, only)
    try:
        if run.options.code or run.options.whisper_only:
            yield from (_done(Stretch(piece)) for piece in pieces)
        else:
            tasks = (Task(None, stretch) for stretch in first_pass.sample(pieces))
            yield from ((task, task.stretches) for task in tasks)
    except InputError as error:
        run.result.error = error


def _second_jobs(run: Run, stretches: Iterable[Stretch]) -> Iterator[Job[tuple[Utterance, bool]]]:
    only = WHISPER if run.options.whisper_only else None
    for model, window, language, found in router.assign(stretches, run.options.code, only):
        if model.job not in run.result.made_by:
            run.result.made_by[model.job] = made_by(model)
        task = Task(model, Stretch(window), language)
        yield None if found else task, partial(_kept, run, task, found)


def _kept(
    run: Run, task: Task, known: Utterance | None, outcome: Outcome
) -> list[tuple[Utterance, bool]]:
    """Speech that has words is kept for the voice encoder, which spares decoding it again."""
    found = [known] if known else task.utterances(outcome)
    if run.source and run.options.speakers and any(own.words for own in found):
        run.source.keep(task.stretch.piece)
    return [(own, is_scrap(own, task.stretch.piece)) for own in found]


def _done(item: Item) -> Job[Item]:
    return None, lambda _: [item]


def _reported(
    run: Run, utterances: Iterable[Utterance], advance: progress.Advance
) -> Iterator[Utterance]:
    reached = 0.0
    for utterance in utterances:
        end = utterance.span[1]
        advance(end - reached)
        reached = end
        yield utterance
    advance((run.duration or 0) - reached)
