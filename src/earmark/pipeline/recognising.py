"""From sources to their utterances, with every core kept busy across the borders between files."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain, groupby

from earmark.audio.pieces import cut, within
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.journal import Outcome
from earmark.models import text_language
from earmark.models.catalogue import PARAKEET, WHISPER
from earmark.models.runtime import in_background, in_parallel
from earmark.models.store import made_by, prepare
from earmark.pipeline.groups import seconds_of
from earmark.pipeline.runs import Channel, Options
from earmark.pipeline.tasks import Executor, Item, Job, LocalExecutor, Task, across_files
from earmark.recognition import first_pass, router
from earmark.recognition.company import in_company
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.expectation import Prior
from earmark.recognition.first_pass import Stretch
from earmark.recognition.names.name_list import NameList
from earmark.recognition.recognisers.protocol import Utterance
from earmark.recognition.scraps import is_scrap, without_lone_scraps
from earmark.recognition.withholding import Beliefs
from earmark.speakers.embeddings import Track, track_of

TRANSCRIBING = "Transcribing"


def recognise(
    channels: Sequence[Channel], options: Options
) -> Generator[Iterator[Utterance], None, None]:
    """The utterances of each channel. Each must be used up before the next is taken."""
    if not options.code:
        in_background(text_language.load)
    seconds = seconds_of(channel.run.input for channel in channels)
    with _executor(options) as executor, progress.task(TRANSCRIBING, seconds) as advance:
        tried = across_files(executor, ((own, _first_jobs(own)) for own in channels))
        if has_first_pass(options):
            tried = chain.from_iterable(
                router.routed(in_company(group, prior_of), prior_of)
                for _, group in groupby(tried, lambda entry: entry[0].run.group)
            )
        beliefs = defaultdict[int, Beliefs](Beliefs)
        for own, found in across_files(executor, ((c, second_jobs(c, s)) for c, s in tried)):
            judged = beliefs[own.run.group].judged(found)
            yield _reported(own, without_lone_scraps(judged), advance)


def read_voices(channel: Channel) -> None:
    """For audio whose words came from a transcript, so that nothing has encoded it yet."""
    source, reached = channel.source, 0.0
    prepare(PARAKEET)
    with progress.task("Telling speakers apart", source.expected_seconds()) as advance:
        for track in in_parallel(track_of, cut(source.blocks(quiet=True))):
            channel.tracks.append(track)
            advance(source.seconds - reached)
            reached = source.seconds


def _executor(options: Options) -> AbstractContextManager[Executor]:
    if options.scheduler is not None:
        from earmark.pipeline.cluster import connected

        return connected(options.scheduler, options.expected_names)
    return nullcontext(LocalExecutor(biasing_of(options)))


def biasing_of(options: Options) -> Biasing:
    return options.biasing.with_names(NameList(options.expected_names))


def has_first_pass(options: Options) -> bool:
    return not options.code and not options.whisper_only


def prior_of(channel: Channel) -> Prior:
    options = channel.run.options
    return Prior(options.candidates, [options.regional_languages, channel.run.input.languages])


def _first_jobs(channel: Channel) -> Iterator[Job[Stretch]]:
    run, only = channel.run, channel.run.input.only
    pieces = cut(channel.source.blocks(quiet=only is not None))
    pieces = pieces if only is None else within(pieces, only)
    try:
        if has_first_pass(run.options):
            yield from (first_job(channel, stretch) for stretch in first_pass.sample(pieces))
        else:
            yield from (_done(Stretch(piece)) for piece in pieces)
    except InputError as error:
        run.result.error = error


def first_job(channel: Channel, stretch: Stretch) -> Job[Stretch]:
    task = Task(None, stretch, None, bool(channel.run.options.speakers))
    return task, partial(_stretches, channel, task)


def second_jobs(
    channel: Channel, stretches: Iterable[Stretch]
) -> Iterator[Job[tuple[Utterance, bool]]]:
    options, models = channel.run.options, channel.run.result.made_by
    only = WHISPER if options.whisper_only else None
    with_voices = bool(options.speakers) and not has_first_pass(options)
    for model, window, language, found, expected in router.assign(stretches, options.code, only):
        if model.job not in models:
            models[model.job] = made_by(model)
        task = Task(model, Stretch(window, expected=expected), language, with_voices)
        yield None if found else task, partial(_utterances, channel, task, found)


def _without_voices(channel: Channel, task: Task, outcome: Outcome) -> Outcome:
    """The channel keeps them."""
    if not task.with_voices:
        return outcome
    channel.tracks.append(Track.of_row(*outcome[-1]))
    return outcome[:-1]


def _stretches(channel: Channel, task: Task, outcome: Outcome) -> list[Stretch]:
    return task.stretches(_without_voices(channel, task, outcome))


def _utterances(
    channel: Channel, task: Task, known: Utterance | None, outcome: Outcome
) -> list[tuple[Utterance, bool]]:
    found = [known] if known else task.utterances(_without_voices(channel, task, outcome))
    return [(own, is_scrap(own, task.stretch.piece)) for own in found]


def _done(item: Item) -> Job[Item]:
    return None, lambda _: [item]


def _reported(
    channel: Channel, utterances: Iterable[Utterance], advance: progress.Advance
) -> Iterator[Utterance]:
    reached = 0.0
    for utterance in utterances:
        end = utterance.span[1]
        advance(end - reached)
        reached = end
        yield utterance
    advance(channel.source.seconds - reached)
