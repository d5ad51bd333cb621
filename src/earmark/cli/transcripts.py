"""`transcribe` and `export`."""

from pathlib import Path
from typing import Annotated

import earmark
from earmark.cli import preloading
from earmark.cli.options import (
    AS_USUAL,
    Folder,
    Recognition,
    Speakers,
    Translate,
    open_archive,
    option,
)
from earmark.cli.output import STANDARD_OUTPUT, Output, write_as
from earmark.cli.saving import UnsavedError
from earmark.cli.terminal import say, show
from earmark.core.errors import InputError
from earmark.core.files import printable
from earmark.core.transcript import Transcript

Clean = Annotated[bool, option("leave out fillers, repetitions and false starts")]
_LABELS = option("whether srt says who speaks; default: if one is named", negative="--no-speakers")


def transcribe(
    files: list[Path],
    /,
    *,
    output: Output = STANDARD_OUTPUT,
    recognition: Recognition = AS_USUAL,
    speakers: Speakers = False,
    clean: Clean = False,
) -> bool:
    if not recognition.language:
        preloading.preload(preloading.for_speech())
    from earmark.pipeline.stages import Input, process

    files = list(dict.fromkeys(files))
    format, targets = output.plan(files, inputs=recognition.names, transcribes=True)
    share_output = len(files) > 1 and not any(targets)
    if share_output and format not in ("txt", "json", "ctm", "rttm"):
        raise InputError(f"Several {format} files cannot share standard output. Add -o FOLDER.")
    failed = False
    options = recognition.options(speakers or format == "rttm")
    results = process([Input(file) for file in files], options)
    for result, path, target in zip(results, files, targets, strict=True):
        if result.error:
            say(f"earmark: {result.error}")
            failed = True
            continue
        if not result.transcript.segments:
            say(f"No speech in {path}.")
        if share_output and format == "txt":
            show(f"==> {printable(path)} <==")
        transcript, labels = _cleaned(result.transcript, clean), True if speakers else None
        try:
            write_as(transcript, format, printable(path), target, keep=True, speakers=labels)
        except UnsavedError as error:
            say(f"earmark: {error}")
            failed = True
    return failed


def export(
    recording: Annotated[str, option("an id or name")],
    /,
    *,
    archive: Folder = None,
    output: Output = STANDARD_OUTPUT,
    translate: Translate = False,
    clean: Clean = False,
    speakers: Annotated[bool | None, _LABELS] = None,
) -> None:
    with open_archive(archive) as opened:
        name = opened.redacted(recording).recording.name
        format, (target,) = output.plan([Path(name)], archive=archive)
        transcript = opened.redacted(recording, translate=translate).transcript
    write_as(_cleaned(transcript, clean), format, name, target, speakers=speakers)


def _cleaned(transcript: Transcript, is_wanted: bool) -> Transcript:
    return (earmark.clean(transcript).transcript or transcript) if is_wanted else transcript
