"""`transcribe` and `export`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from earmark.cli.recordings import name_list, open_archive
from earmark.cli.terminal import harmless, say
from earmark.core.errors import InputError
from earmark.core.files import printable, spare, user_path, write_bytes, write_text
from earmark.core.transcript import Transcript
from earmark.formats import WRITTEN_FORMATS, extension
from earmark.formats.read import format_of
from earmark.formats.write import file_content, render


def transcribe(options: Namespace) -> bool:
    from earmark.pipeline.stages import transcribe_all

    files: list[Path] = list(dict.fromkeys(options.files))
    format, targets = plan(options, files)
    if len(files) > 1 and not any(targets) and format not in ("txt", "json", "ctm", "rttm"):
        raise InputError(f"Several {format} files cannot share standard output. Add -o FOLDER.")
    failed = False
    results = transcribe_all(
        files,
        language=options.language,
        names=name_list(options),
        region=options.region,
        speakers=options.speakers or format == "rttm",
        translate=options.translate,
    )
    for result, path, target in zip(results, files, targets, strict=True):
        if isinstance(result, InputError):
            say(f"earmark: {result}")
            failed = True
            continue
        if not result.segments:
            say(f"No speech in {path}.")
        if len(files) > 1 and not target and format == "txt":
            print(f"==> {harmless(printable(path))} <==")
        _write(result, options, format, target, path)
    return failed


def export(options: Namespace) -> None:
    with open_archive(options) as archive:
        recording = archive.recording(options.recording)
        format, (target,) = plan(options, [Path(recording.name)])
        if target:
            archive.protect(target)
        _write(
            archive.transcript(recording, translate=options.translate),
            options,
            format,
            target,
            Path(recording.name),
        )


def plan(
    options: Namespace, files: list[Path], usual: str = "txt"
) -> tuple[str, list[Path | None]]:
    """The format, and where each file's transcript goes. Checked before any long work."""
    if options.output in (None, "-"):
        if options.format == "docx":
            raise InputError("A docx file cannot go to standard output. Add -o FILE.")
        return options.format or usual, [None] * len(files)
    output = user_path(options.output)
    named = format_of(output, WRITTEN_FORMATS)
    if output.is_dir() or options.output.endswith(("/", os.sep)) or len(files) > 1:
        if not output.is_dir() and (output.exists() or named):
            raise InputError(f"{output} is one file, not a folder. Give -o a folder.")
        format = options.format or usual
        targets = [output / (name + extension(format)) for name in _distinct_stems(files)]
        if taken := [str(target) for target in targets if target.exists()]:
            raise InputError(
                f"{', '.join(taken)} would be overwritten. Move it, or choose another folder."
            )
    else:
        format, targets = options.format or named or usual, [output]
        if output.suffix and not named and (output.is_file() or not options.format):
            raise InputError(
                f"{output} is not a transcript's name. End it in {', '.join(WRITTEN_FORMATS)}."
            )
        spare([*files, *getattr(options, "names", ())], output)
    check_writable(targets[0])
    return format, list(targets)


def check_writable(target: Path) -> None:
    existing = next(path for path in target.absolute().parents if path.exists())
    if not target.exists() and not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise InputError(f"Cannot write in {existing}. Choose another place.")


def _distinct_stems(files: list[Path]) -> list[str]:
    """Two files called ZOOM0001.WAV are told apart by folder, or failing that by number."""
    stems = [file.stem for file in files]
    for longer in (
        [f"{file.absolute().parent.name}-{file.name}" for file in files],
        [f"{file.stem}-{number}" for number, file in enumerate(files, 1)],
    ):
        uses = Counter(stem.casefold() for stem in stems)
        stems = [
            new if uses[old.casefold()] > 1 else old for old, new in zip(stems, longer, strict=True)
        ]
    return stems


def _write(
    transcript: Transcript, options: Namespace, format: str, target: Path | None, source: Path
) -> None:
    if options.clean:
        from earmark.cleaning.cleaned import clean

        transcript = clean(transcript).transcript or transcript
    write_as(transcript, format, printable(source), target)


def write_as(transcript: Transcript, format: str, name: str | None, target: Path | None) -> None:
    if target is None:
        return write_out(render(transcript, format, name=name), target)
    write_bytes(target, file_content(transcript, format, name))
    say(f"Saved {target}")


def write_out(text: str, target: Path | None) -> None:
    text += "\n" * bool(text and not text.endswith("\n"))
    if target is None:
        shown = "\n".join(map(harmless, text.split("\n"))) if sys.stdout.isatty() else text
        print(shown, end="", flush=True)
        return
    write_text(target, text)
    say(f"Saved {target}")
