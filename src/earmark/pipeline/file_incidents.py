"""The incidents in files and folders, with no archive."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.files import printable
from earmark.core.transcript import Frame, Recording, Transcript
from earmark.incidents.combining import combined
from earmark.incidents.frames import Finder
from earmark.pipeline.dates import recording_moment
from earmark.pipeline.discovery import Found, read_texts
from earmark.pipeline.stages import Input, Options, checked_against, process


def incidents_in(
    found: Sequence[Found], options: Options, finder: Finder, least: float, both_recognisers: bool
) -> Iterator[Frame | InputError]:
    """A file that cannot be used gives an error in place of its frames."""
    inputs: list[tuple[Path | None, Input]] = []
    for files in found:
        texts, problems = read_texts(files.transcripts)
        yield from (InputError(reason) for _, reason in problems)
        path, text = next(iter(texts.items()), (None, None))
        if files.audio and text:
            text = checked_against(files.audio, text, options)
        if files.audio or text:
            inputs.append((path, Input(files.audio, text)))
    spoken = [Input(own.audio) for _, own in inputs if own.needs_recognition]
    seconds = process(spoken, replace(options, whisper_only=True))
    numbers = count(1)

    def frames(path: Path, audio: Path | None, versions: list[Transcript]) -> list[Frame]:
        name, source, first = printable(path.name), printable(path.parent.name), versions[0]
        date, time = recording_moment(name, {}) or (None, None)
        details = date, first.duration, first.language, audio
        recording = Recording(next(numbers), name, source, *details, time=time)
        return combined([(t, finder(t, options.code, least, recording, audio)) for t in versions])

    results = process([own for _, own in inputs], options)
    for result, (path, own) in zip(results, inputs, strict=True):
        second = [next(seconds)] if both_recognisers and own.needs_recognition else []
        audio = own.audio if isinstance(own.audio, Path) else None
        if result.error:
            yield result.error
        elif named := audio or path:
            yield from frames(
                named, audio, [r.transcript for r in (result, *second) if not r.error]
            )
        if result.stray and path:
            yield from frames(path, None, [result.stray])
