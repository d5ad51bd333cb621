"""Where a result is written, and in which format."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from earmark.cli.options import Json, one_of, option
from earmark.cli.saving import check_output, keeping
from earmark.cli.terminal import say, show_text
from earmark.core.errors import InputError
from earmark.core.files import user_path, write_bytes, write_text
from earmark.core.transcript import Transcript
from earmark.formats import WRITTEN_FORMATS, extension, format_named
from earmark.formats.read import format_of
from earmark.formats.write import file_content, render


def format_among(formats: Sequence[str]) -> Parameter:
    return Parameter.combine(
        one_of(formats, format_named, "by the output's name, or txt"), Parameter(alias="-f")
    )


@Parameter(name="*")
@dataclass(frozen=True)
class Output:
    format: Annotated[str | None, format_among(WRITTEN_FORMATS)] = None
    output: Annotated[
        str | None, option("a file or a folder; default: standard output", "PATH", alias="-o")
    ] = None
    json: Json = False

    def plan(
        self,
        files: list[Path],
        usual: str = "txt",
        inputs: Sequence[str] = (),
        archive: Path | None = None,
        transcribes: bool = False,
    ) -> tuple[str, list[Path | None]]:
        """The format, and where each file's transcript goes. Checked before any long work."""
        chosen = "json" if self.json else self.format
        if self.output is None or self.output == "-":
            if chosen == "docx":
                raise InputError("A docx file cannot go to standard output. Add -o FILE.")
            return chosen or usual, [None] * len(files)
        output = user_path(self.output)
        named = format_of(output, WRITTEN_FORMATS)
        if output.is_dir() or self.output.endswith(("/", os.sep)) or len(files) > 1:
            if not output.is_dir() and (output.exists() or named):
                raise InputError(f"{output} is one file, not a folder. Give -o a folder.")
            format = chosen or usual
            targets = [output / (name + extension(format)) for name in _distinct_stems(files)]
            if taken := [str(target) for target in targets if target.exists()]:
                raise InputError(
                    f"{', '.join(taken)} would be overwritten. Move it, or choose another folder."
                )
        else:
            format, targets = chosen or named or usual, [output]
            if output.suffix and not named and (output.is_file() or not chosen):
                raise InputError(
                    f"{output} is not a transcript's name. End it in {', '.join(WRITTEN_FORMATS)}."
                )
        for target in targets:
            check_output(target, [*files, *inputs], archive, files if transcribes else ())
        return format, list(targets)


STANDARD_OUTPUT = Output()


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


def write_as(
    transcript: Transcript,
    format: str,
    name: str | None,
    target: Path | None,
    keep: bool = False,
    speakers: bool | None = None,
) -> None:
    """With `keep`, it took long to make, and is kept elsewhere if it cannot be written."""
    if target is None:
        return write_out(render(transcript, format, name=name, speakers=speakers), target, keep)
    content = file_content(transcript, format, name, speakers)
    text = render(transcript, "txt") if format == "docx" else content.decode()
    with keeping(target, content, text) if keep else nullcontext():
        write_bytes(target, content)
    say(f"Saved {target}")


def write_out(text: str, target: Path | None, keep: bool = False) -> None:
    text += "\n" * bool(text and not text.endswith("\n"))
    with keeping(target, text.encode(errors="replace"), text) if keep else nullcontext():
        if target is None:
            return show_text(text)
        write_text(target, text)
    say(f"Saved {target}")
