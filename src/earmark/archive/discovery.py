"""Finding the recordings among files and folders, and pairing transcripts with their audio."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from earmark.formats import FORMATS
from earmark.formats.read import format_of
from earmark.text.languages import known_code

MEDIA = frozenset(
    """.3g2 .3ga .3gp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .awb .bwf .caf .dss .dts
    .dv .eac3 .flac .flv .gsm .m2ts .m4a .m4b .m4r .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpa .mpeg
    .mpg .mpga .mts .mxf .oga .ogg .ogv .opus .qta .ra .rf64 .rm .sph .spx .ts .vob .voc .w64 .wav
    .wave .weba .webm .wma .wmv .wv""".split()
)


class Found(NamedTuple):
    """One recording: audio, transcripts of it from the best format down, or both."""

    audio: Path | None
    transcripts: list[Path]


def discover(
    paths: Iterable[Path], language: str | None
) -> tuple[list[Found], list[tuple[Path, str]]]:
    """The recordings, and the folders that gave none with the reason for each."""
    files: dict[Path, None] = {}
    problems: list[tuple[Path, str]] = []
    for path in map(Path, map(os.path.abspath, paths)):
        inside = list(_walk(path, problems)) if os.path.isdir(path) else [path]
        if not inside:
            problems.append((path, f"{path} holds no audio, video or transcripts. Check the name."))
        files.update(dict.fromkeys(inside))

    @cache
    def media_in(folder: Path) -> dict[str, Path]:
        names = sorted(folder.glob("*"), reverse=True)
        media = [path for path in names if path.suffix.lower() in MEDIA and path.is_file()]
        return {key.casefold(): path for path in media for key in (path.stem, path.name)}

    found: dict[Path, Found] = {}
    for path in files:
        if not format_of(path):
            found.setdefault(path, Found(path, []))
            continue
        stem = _stem_and_tag(path)[0]
        media = media_in(path.parent)
        audio = media.get(path.stem.casefold()) or media.get(stem.casefold())
        # With no audio, only subtitles are sure to be versions of one another.
        key = audio or (path if format_of(path) == "txt" else path.with_suffix(".srt"))
        found.setdefault(key, Found(audio, [])).transcripts.append(path)

    def preference(path: Path) -> tuple[bool, bool, int]:
        tag = _stem_and_tag(path)[1]
        return tag != language, tag is not None, FORMATS.index(format_of(path) or "")

    for recording in found.values():
        recording.transcripts.sort(key=preference)
    return list(found.values()), problems


def _stem_and_tag(path: Path) -> tuple[str, str | None]:
    """talk.en.srt is talk's, in English. Zoom writes talk.transcript.vtt and talk.cc.vtt."""
    stem, _, tag = path.stem.rpartition(".")
    if stem and (known_code(tag) or tag.lower() in ("transcript", "cc")):
        return stem, known_code(tag)
    return path.stem, None


def _walk(folder: Path, problems: list[tuple[Path, str]]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        message = f"Cannot read {error.filename}: {error.strerror}. Check its permissions."
        problems.append((Path(error.filename), message))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            path = Path(parent, name)
            if not name.startswith(".") and (path.suffix.lower() in MEDIA or format_of(path)):
                yield path
