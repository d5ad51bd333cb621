"""Transcripts as txt, srt, vtt or Whisper's json."""

import json
from typing import Any

from earmark.errors import InputError
from earmark.formats import ENGLISH_MARK, FORMATS, NOT_UNDERSTOOD
from earmark.formats.cues import cues
from earmark.formats.subtitles import write_srt, write_vtt
from earmark.text.times import span
from earmark.transcript import Segment, Transcript


def render(transcript: Transcript, format: str = "txt", *, name: str | None = None) -> str:
    """The text of a transcript file. In json, `name` says which recording it is of."""
    if format == "json":
        return json.dumps({"file": name} | as_json(transcript), ensure_ascii=False) + "\n"
    # A few sentences that were translated to answer a question do not make a translation.
    with_english = not any(segment.needs_english for segment in transcript.segments)
    segments = [
        (s, s.translation if with_english and s.language != "en" else None)
        for s in transcript.segments
    ]
    if format == "txt":
        return "".join(_lines(*segment) for segment in segments)
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose {', '.join(FORMATS)}.")
    if any(segment.start is None for segment in transcript.segments):
        raise InputError(f"This transcript has no times, which {format} needs. Choose txt or json.")
    write = write_srt if format == "srt" else write_vtt
    return write(cue for segment in segments for cue in cues(*segment))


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
