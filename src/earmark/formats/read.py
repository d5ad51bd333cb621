"""Existing transcripts as `Transcript`s."""

import json
import math
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.errors import InputError
from earmark.formats import FORMATS, NOT_UNDERSTOOD
from earmark.formats.files import read_text
from earmark.formats.subtitles import read_cues
from earmark.text import words as wording
from earmark.text.languages import known_code
from earmark.transcript import Segment, Transcript, Word


def format_of(path: Path) -> str | None:
    suffix = path.suffix.lower().removeprefix(".")
    return suffix if suffix in FORMATS else None


def read_transcript(path: str | os.PathLike[str]) -> Transcript:
    """Read an srt, vtt, Whisper json or txt file."""
    path = Path(path)
    kind = format_of(path)
    if kind is None:
        raise InputError(f"{path} is not a transcript. Its name must end in {', '.join(FORMATS)}.")
    text = unicodedata.normalize("NFC", read_text(path))
    try:
        if kind == "json":
            transcript = _from_whisper(json.loads(text))
        elif kind == "txt":
            transcript = from_text(re.sub(rf"(?m)^{re.escape(NOT_UNDERSTOOD)}.*", "", text))
        else:
            transcript = _in_order(_segment(*cue) for cue in read_cues(text, kind))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a {kind} transcript: {cause}. Mend or move it.") from error
    if not transcript.words:
        raise InputError(f"{path} holds no words. Check the file.")
    return transcript


def from_text(text: str) -> Transcript:
    """Plain text, one segment to a sentence. Only a blank line is a break, as lines get wrapped."""
    segments = []
    for paragraph in "\n".join(map(str.strip, text.splitlines())).split("\n\n"):
        found = wording.split(paragraph)
        for sentence in wording.sentences([word[0] for word in found]):
            words = found[sentence]
            said = paragraph[words[0].start() : words[-1].end()]
            segments.append(_segment(wording.join(said.splitlines())))
    return Transcript(tuple(segments))


def _segment(
    text: str, start: float | None = None, end: float | None = None, speaker: str | None = None
) -> Segment:
    if text.startswith(NOT_UNDERSTOOD):
        return Segment("", start, end, understood=False)
    return replace(Segment.spread(text, start, end), speaker=speaker)


def _in_order(segments: Iterable[Segment], duration: float | None = None) -> Transcript:
    kept = [segment for segment in segments if segment.words or not segment.understood]
    if all(segment.start is not None for segment in kept):
        kept.sort(key=lambda segment: segment.start or 0)
    return Transcript(tuple(kept), duration)


def _number(value: Any) -> float | None:
    if value is not None and not 0 <= float(value) < math.inf:
        raise ValueError(f"{value} is not a time")
    return None if value is None else float(value)


def _from_whisper(document: Any) -> Transcript:
    if not isinstance(document, dict):
        raise TypeError("it is not an object with segments")
    language = known_code(document.get("language") or "")
    if "segments" not in document:
        segments = [replace(s, language=language) for s in from_text(document["text"]).segments]
    else:
        segments = [_whisper_segment(entry, language) for entry in document["segments"]]
    return _in_order(segments, _number(document.get("duration")))


def _whisper_segment(entry: dict[str, Any], language: str | None) -> Segment:
    start, end = _number(entry.get("start")), _number(entry.get("end"))
    if start is not None and end is not None and end < start:
        raise ValueError(f"the segment at {start} s ends before it starts")
    if entry.get("understood") is False:
        return Segment("", start, end, understood=False)
    speaker = None if entry.get("speaker") is None else str(entry["speaker"])
    segment = replace(
        _segment(entry["text"], start, end, speaker),
        language=known_code(entry.get("language") or "") or language,
        translation=None if entry.get("translation") is None else entry["translation"].strip(),
    )
    words: list[Word] = []
    for word in entry.get("words") or ():
        # Some aligners leave numbers without times.
        reached = words[-1].end if words else start
        first = _number(word.get("start", reached))
        last = _number(word.get("end", first))
        confidence = _number(word.get("probability", word.get("score")))
        if text := " ".join(word["word"].split()):
            words.append(Word(text, first, last, confidence))
    # People correct the text and leave the words as they were; then the text is what counts.
    return replace(segment, words=tuple(words)) if _spell(words, segment.text) else segment


def _spell(words: list[Word], text: str) -> bool:
    for word in words:
        if not text.startswith(word.text):
            return False
        text = text.removeprefix(word.text).lstrip()
    return not text
