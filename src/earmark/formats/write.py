"""Transcripts as txt, srt, vtt, rttm or Whisper's json."""

import json
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from earmark.errors import InputError
from earmark.formats import ENGLISH_MARK, FORMATS, NOT_UNDERSTOOD, WRITTEN_FORMATS
from earmark.formats.cues import cues
from earmark.formats.subtitles import write_srt, write_vtt
from earmark.text.times import span
from earmark.transcript import Segment, Transcript, is_unnamed


def render(transcript: Transcript, format: str = "txt", *, name: str | None = None) -> str:
    """The text of a transcript file. In json, `name` says which recording it is of."""
    if format == "json":
        return json.dumps({"file": name} | as_json(transcript), ensure_ascii=False) + "\n"
    # A few sentences that were translated to answer a question do not make a translation.
    with_english = not any(segment.needs_english for segment in transcript.segments)
    if format == "rttm":
        return _rttm(transcript, name)
    speakers = {segment.speaker for segment in transcript.segments} - {None}
    # A label on every line says nothing when one nameless person speaks.
    is_alone = len(speakers) == 1 and is_unnamed(speakers.pop() or "")
    segments = [
        (
            replace(s, speaker=None) if is_alone else s,
            s.translation if with_english and s.language != "en" else None,
        )
        for s in transcript.segments
    ]
    if format == "txt":
        return "".join(_lines(*segment) for segment in segments)
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose {', '.join(WRITTEN_FORMATS)}.")
    if any(segment.start is None for segment in transcript.segments):
        raise InputError(f"This transcript has no times, which {format} needs. Choose txt or json.")
    write = write_srt if format == "srt" else write_vtt
    return write(cue for segment in segments for cue in cues(*segment))


def _rttm(transcript: Transcript, name: str | None) -> str:
    """Its fields are split at spaces, so names have underscores."""
    said = [s for s in transcript.segments if s.speaker and s.start is not None]
    if transcript.words and not said:
        raise InputError(
            "This transcript has no timed speakers, which rttm needs. "
            "Transcribe its audio with --speakers."
        )
    file = "_".join(PurePath(name or "recording").stem.split())
    return "".join(
        f"SPEAKER {file} 1 {s.start:.3f} {(s.end or 0) - (s.start or 0):.3f} <NA> <NA> "
        f"{'_'.join((s.speaker or '').split())} <NA> <NA>\n"
        for s in said
    )


def _lines(segment: Segment, english: str | None) -> str:
    if not segment.understood:
        return f"{NOT_UNDERSTOOD} {span(segment.start, segment.end)}\n"
    said = f"{segment.speaker}: {segment.text}" if segment.speaker else segment.text
    return f"{said}\n" + (f"  {ENGLISH_MARK}{english}\n" if english else "")


def as_json(transcript: Transcript) -> dict[str, Any]:
    return {
        "text": transcript.text,
        "language": transcript.language,
        "duration": transcript.duration,
        "segments": [
            {
                "id": number,
                "start": segment.start,
                "end": segment.end,
                "text": segment.text,
                "language": segment.language,
                "speaker": segment.speaker,
                "translation": segment.translation,
                "understood": segment.understood,
                "words": _words(segment),
            }
            for number, segment in enumerate(transcript.segments)
        ],
    }


def _words(segment: Segment) -> list[dict[str, Any]]:
    """As Whisper writes them: each word carries the space before it."""
    words: list[dict[str, Any]] = []
    reached = 0
    for word in segment.words:
        start = segment.text.index(word.text, reached)
        space = " " * (start > reached or not words)
        reached = start + len(word.text)
        words.append(
            {
                "word": space + word.text,
                "start": word.start,
                "end": word.end,
                "probability": word.confidence,
            }
        )
    return words
