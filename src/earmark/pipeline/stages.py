"""The one way from audio or text to a transcript: a list of stages over a stream of segments."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from earmark.audio.source import Source
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.files import user_path
from earmark.core.times import span
from earmark.core.transcript import Segment, Transcript, Word
from earmark.formats.alignment import completed
from earmark.formats.name_lists import Names
from earmark.models.catalogue import TRANSLATOR, VOICE_HEAD
from earmark.models.languages import WELL_KNOWN, taught_codes, what_to_expect
from earmark.models.store import made_by
from earmark.models.text_language import with_languages, with_typed_languages
from earmark.pipeline import matching
from earmark.pipeline.groups import grouped
from earmark.pipeline.recognising import read_voices, recognise
from earmark.pipeline.runs import Channel, Run
from earmark.pipeline.runs import Input as Input
from earmark.pipeline.runs import Options as Options
from earmark.pipeline.runs import Result as Result
from earmark.places.gazetteer import Regions
from earmark.recognition import segmenting
from earmark.recognition.networks import parakeet
from earmark.recognition.recognisers.protocol import Utterance
from earmark.recognition.recognisers.taught import name_speller
from earmark.speakers.diarisation import as_count, diarise
from earmark.speakers.embeddings import Timeline
from earmark.text.chinese import wants_traditional
from earmark.text.languages import NAMES
from earmark.translation.reliability import rejudged
from earmark.translation.speech import translated

Segments = Iterator[Segment]


def process(inputs: Sequence[Input], options: Options) -> Iterator[Result]:
    """A result for each input, in order, as soon as it is ready."""
    for run, segments in stream(inputs, options):
        run.result.transcript = _whole(segments, run)
        run.result.damage = run.channels[0].source.damage if run.input.needs_recognition else None
        yield run.result


def stream(inputs: Sequence[Input], options: Options) -> Iterator[tuple[Run, Segments]]:
    """Each input's segments as they become final. Use them up before taking the next input."""
    as_count(options.speakers)
    runs = [Run(own, options, at) for at, group in enumerate(grouped(inputs)) for own in group]
    channels = [own for run in runs if run.input.needs_recognition for own in run.channels]
    with closing(recognise(channels, options)) as recognised:
        for run in runs:
            if run.input.needs_recognition:
                segments = _recognised(run, recognised)
            else:
                segments = iter(_typed(run).segments)
            yield run, staged(segments, run)
        if channels:
            next(recognised, None)


def staged(segments: Segments, run: Run) -> Segments:
    for stage in STAGES:
        segments = stage(segments, run)
    return segments


def in_segments(utterances: Iterable[Utterance], channel: Channel) -> Segments:
    traditional = wants_traditional(channel.run.options.language or "")
    return segmenting.segments(utterances, lambda: channel.source.seconds, traditional)


def _recognised(run: Run, recognised: Iterator[Iterator[Utterance]]) -> Segments:
    if len(run.channels) == 1:
        return in_segments(next(recognised), run.channels[0])
    sides = [
        (segment, side)
        for side, own in enumerate(run.channels)
        for segment in in_segments(next(recognised), own)
    ]
    run.sides = {(segment.start, segment.end): side for segment, side in sides}
    return iter(sorted((segment for segment, _ in sides), key=lambda segment: segment.start or 0))


def _whole(segments: Segments, run: Run) -> Transcript:
    return Transcript(tuple(segments), run.duration)


def _typed(run: Run) -> Transcript:
    text = run.input.text or Transcript(())
    named, own = run.options.candidates, text.segments
    labelled = with_languages(own, named) if named else with_typed_languages(own)
    return replace(text, segments=tuple(rejudged(list(labelled))))


def identify_languages(segments: Segments, run: Run) -> Segments:
    """Parakeet does not say which of its languages it wrote."""
    if not run.input.needs_recognition:
        return segments
    named = parakeet.LANGUAGES.intersection(run.options.candidates)
    before = [Segment(run.said_before)] if run.said_before else []
    segments = with_languages(chain(before, segments), named or parakeet.LANGUAGES)
    return map(segmenting.without_inverted_marks, islice(segments, len(before), None))


def spell_names(segments: Segments, run: Run) -> Segments:
    if not run.input.needs_recognition:
        return segments
    segments = map(name_speller(), segments)
    return map(run.options.speller, segments) if run.options.speller else segments


def report_list_changes(segments: Segments, run: Run) -> Segments:
    """A list can put a name where none was said, and most formats have no place to mark that."""
    is_reported = run.input.needs_recognition and not run.input.is_live
    for segment in segments:
        if run.source and is_reported and segment.without_list is not None:
            place = f"{run.source.path.name} {span(segment.start, segment.end)}"
            progress.log.info(
                '%s: a name list changed "%s" to "%s"', place, segment.without_list, segment.text
            )
        yield segment


def align_text(segments: Segments, run: Run) -> Segments:
    """A text with no exact times gets those of the recognised words, if it says the same."""
    if run.source and run.input.text and run.input.needs_recognition:
        heard, typed = _whole(segments, run), _typed(run)
        timed = None if run.result.error else completed(typed, heard)
        if timed:
            timed = matching.with_exact_times(timed, heard.words, run.source.path)
        elif not (run.result.error or run.input.must_match):
            timed = typed if matching.keeps_its_times(typed, heard) else None
        run.result.stray = None if timed else typed
        segments = iter((timed or heard).segments)
    yield from segments


def checked_against(audio: Path, text: Transcript, options: Options) -> Transcript:
    """Subtitles lose the trust in their times if other words are heard at a few of them."""
    samples = matching.samples_of(text) if text.is_aligned else []
    # A file that states the audio's exact length was made from it.
    if not samples or abs((text.duration or -1) - (Source(audio).expected_seconds() or 0)) < 0.1:
        return text
    heard = _heard_at(samples, audio, options)
    missed = [at for at, own in enumerate(samples) if not matching.is_heard(own, heard)]
    if len(missed) == 1 < len(samples):
        # People may have talked at once just there.
        other = matching.samples_of(text, shift=1)[missed[0]]
        missed = [] if matching.is_heard(other, _heard_at([other], audio, options)) else missed
    if not missed:
        return text
    (typed,) = process([Input(None, text)], Options(options.language))
    if matching.can_be_compared(typed.transcript, heard):
        progress.log.warning("%s does not say what its transcript has at those times.", audio)
        return replace(text, loosely_timed=True)
    if heard.language in NAMES and heard.language != typed.transcript.language:
        message = "%s seems to be in %s and its transcript does not, so they cannot be compared."
        progress.log.warning(message, audio, NAMES[heard.language])
    return text


def _heard_at(samples: Sequence[Sequence[Word]], audio: Path, options: Options) -> Transcript:
    excerpts = matching.Excerpts(audio, list(map(matching.span_of, samples)))
    (result,) = process([Input(excerpts)], Options(options.language))
    return excerpts.in_file(result.transcript)


def report_gaps(segments: Segments, run: Run) -> Segments:
    gaps, rough = [], set()
    for segment in segments:
        rough |= {segment.language} if segment.rough else set()
        gaps += [] if segment.understood else [span(segment.start, segment.end)]
        yield segment
    is_excerpt = run.input.is_live or isinstance(run.source, matching.Excerpts)
    if run.source and run.input.needs_recognition and not is_excerpt:
        for code in sorted(NAMES.keys() & rough - WELL_KNOWN):
            progress.log.info("%s: %s", run.source.path, what_to_expect(code))
        if gaps:
            _explain_gaps(run.source.path, gaps, run.options.chosen_language)


def label_speakers(segments: Segments, run: Run) -> Segments:
    """A file's voices are clustered over all of it, so no segment is final before its end."""
    if run.input.is_live and run.options.speakers:
        segments = iter(run.voices.labelled(list(segments), run.channels[0].tracks))
    elif run.source and run.options.speakers:
        whole, count = _whole(segments, run), as_count(run.options.speakers)
        try:
            for channel in () if run.input.needs_recognition else run.channels:
                read_voices(channel)
        except InputError as error:
            progress.log.warning("Speakers are not told apart: %s", error)
        tracks = [Timeline(channel.tracks) for channel in run.channels]
        labelled, run.result.voices = diarise(whole, tracks, run.sides, count)
        run.result.made_by["voices"] = made_by(VOICE_HEAD)
        segments = iter(labelled.segments)
    yield from segments


def translate(segments: Segments, run: Run) -> Segments:
    """It comes after speakers have split the segments, and so reads the foreign parts again."""
    if run.source and run.options.translate:
        whole = _whole(segments, run)
        try:
            whole = (
                whole if run.result.error else translated(run.source.path, whole, run.input.journal)
            )
            run.result.made_by[TRANSLATOR.job] = made_by(TRANSLATOR)
        except InputError as error:
            run.result.error = error
        segments = iter(whole.segments)
    yield from segments


STAGES: list[Callable[[Segments, Run], Segments]] = [
    identify_languages,
    spell_names,
    align_text,
    report_list_changes,
    report_gaps,
    label_speakers,
    translate,
]


def _explain_gaps(path: Path, gaps: list[str], code: str | None) -> None:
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


def transcribe(
    path: str | os.PathLike[str],
    *,
    language: str | None = None,
    names: Names = (),
    translate: bool = False,
    speakers: bool | int = False,
    region: Regions = None,
) -> Transcript:
    """The words of an audio or video file, with their times, and in English too if asked.

    `speakers` is `True` to tell them apart, or their number if it is known.
    """
    (result,) = process(
        [Input(user_path(path))], Options(language, names, region, speakers, translate)
    )
    return result.checked()
