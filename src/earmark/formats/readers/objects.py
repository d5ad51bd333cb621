"""JSON: Whisper's layout and its many relatives, whisper.cpp's, and Rev's."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from earmark.core.transcript import UNNAMED, Segment, Transcript, Word
from earmark.formats import MACHINE_ENGLISH
from earmark.formats.alignment import timed
from earmark.formats.readers.pacing import paced
from earmark.formats.readers.prose import from_text
from earmark.formats.readers.times import TIME, are_milliseconds, checked, seconds
from earmark.formats.readers.turns import (
    English,
    Turn,
    Warn,
    in_order,
    segment_of,
    segments_of_words,
    with_words,
)
from earmark.models.languages import known_code

Entry = dict[str, Any]
# What each field is called by Whisper, and then by other tools.
_NAMES = {
    "segments": "segments transcription utterances audio_segments chunks transcript sentences",
    "text": "text transcript body",
    "word": "punctuated_word word text",
    "start": "start start_time startTime",
    "end": "end end_time endTime",
    "speaker": "speaker_name speaker speaker_label speaker_id speakerName",
    "confidence": "probability score confidence",
}
_FIELDS = {field: names.split() for field, names in _NAMES.items()}


def read_json(text: str, warn: Warn) -> Transcript:
    document = json.loads(text, object_hook=_composed)
    if isinstance(document, list):
        document = {"segments": document}
    if not isinstance(document, dict):
        raise TypeError("it is not an object with segments")
    if "monologues" in document:
        return in_order(segments_of_words(_rev_words(document)))
    # Amazon, Deepgram and whisper.cpp keep some of it a level down.
    for key in ("results", "result"):
        document |= document[key] if isinstance(document.get(key), dict) else {}
    language = known_code(document.get("language") or "")
    entries = next(
        (own for own in map(document.get, _FIELDS["segments"]) if _are_entries(own)), None
    )
    listed = document.get("words") or []
    scale = 1000 if _in_milliseconds(entries or listed) else 1
    if entries:
        transcript = _from_entries(entries, scale, language, warn)
    elif any(_field(word, "speaker") is not None for word in listed):
        said = (
            (word, _speaker(own)) for own in listed for word in _words({"words": [own]}, 0, scale)
        )
        transcript = in_order(segments_of_words(said))
    else:
        segments = from_text(document["text"]).segments
        transcript = Transcript(tuple(replace(s, language=language) for s in segments))
    # OpenAI's API lists the words apart, without their punctuation.
    if listed and not any(entry.get("words") for entry in entries or ()):
        is_done = not entries and transcript.is_timed
        transcript = (not is_done and timed(transcript, _words(document, 0, scale))) or transcript
    return replace(transcript, duration=_number(document.get("duration")))


def _composed(entry: Entry) -> Entry:
    """Accents that are written as escapes were out of reach until now."""
    for key, own in entry.items():
        if isinstance(own, str) and not own.isascii():
            entry[key] = unicodedata.normalize("NFC", own)
    return entry


def _are_entries(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


def _field(entry: Entry, name: str) -> Any:
    for key in _FIELDS[name]:
        if (value := entry.get(key)) is not None:
            return value
    return None


def _number(value: Any, scale: int = 1) -> float | None:
    if isinstance(value, str) and re.fullmatch(TIME, value):
        return seconds(value)
    return None if value is None else checked(float(value) / scale)


def _span(entry: Entry, scale: int) -> tuple[float | None, float | None]:
    start, end = _field(entry, "start"), _field(entry, "end")
    if offsets := entry.get("offsets"):
        start, end, scale = offsets["from"], offsets["to"], 1000
    elif start is None and (pair := entry.get("timestamp")) is not None:
        start, end = [*(pair if isinstance(pair, list) else re.split(" ?- ?", str(pair))), None][:2]
    return _number(start, scale), _number(end, scale)


def _in_milliseconds(entries: list[Entry]) -> bool:
    spans = ((_field(e, "start"), _field(e, "end"), _field(e, "text")) for e in entries)
    numbers = [(a, b, text) for a, b, text in spans if type(a) is type(b) is int]
    return len(numbers) == len(entries) and are_milliseconds(numbers)


def _speaker(entry: Entry) -> str | None:
    speaker = _field(entry, "speaker")
    speaker = speaker.get("name") if isinstance(speaker, dict) else speaker
    if speaker in (None, "", "?"):
        return None
    number = re.fullmatch(r"(\d+)(?:\.0)?", str(speaker))
    return f"{UNNAMED} {number[1]}" if number else str(speaker)


def _from_entries(entries: list[Entry], scale: int, language: str | None, warn: Warn) -> Transcript:
    turns = [_turn(entry, scale) for entry in entries]
    has_words = any(entry.get("words") or "understood" in entry for entry in entries)
    if not has_words and any(turn.start is not None and turn.end is None for turn in turns):
        transcript = paced(turns, warn)
        segments = tuple(replace(segment, language=language) for segment in transcript.segments)
        return replace(transcript, segments=segments)
    pairs = zip(entries, turns, strict=True)
    code = cache(lambda name: known_code(name or "") or language)
    return in_order(_segment(own, turn, scale, code(own.get("language"))) for own, turn in pairs)


def _turn(entry: Entry, scale: int) -> Turn:
    text = _field(entry, "text")
    if text is None:
        text = " ".join(word.text for word in _words(entry, 0, scale)) or entry["text"]
    # Earmark 0.4.0 had no note, and only a machine's English.
    note = entry.get("translation_note", MACHINE_ENGLISH if "understood" in entry else None)
    english = English.noted(entry.get("translation"), note)
    return Turn(text.strip(), *_span(entry, scale), _speaker(entry), english)


def _segment(entry: Entry, turn: Turn, scale: int, language: str | None) -> Segment:
    if entry.get("understood") is False:
        return Segment("", turn.start, turn.end, understood=False)
    segment = segment_of(turn, is_verbatim="understood" in entry)
    words = _words(entry, turn.start, scale) or list(_words_of_tokens(entry))
    words = [replace(word, rough=True) for word in words] if entry.get("rough") is True else words
    return replace(with_words(segment, words), language=language)


def _words(entry: Entry, start: float | None, scale: int) -> list[Word]:
    words: list[Word] = []
    for word in entry.get("words") or ():
        first, last = _span(word, scale)
        # Some aligners leave numbers without times.
        first = (words[-1].end if words else start) if first is None else first
        confidence = _number(_field(word, "confidence"))
        if text := " ".join(_field(word, "word").split()):
            end = first if last is None else last
            said = Word(text, first, end, confidence, word.get("without_list"))
            words.append(replace(said, overlap=True) if word.get("overlap") is True else said)
    return words


def _words_of_tokens(entry: Entry) -> Iterator[Word]:
    """whisper.cpp's parts of words. One that begins a word has a space before it."""
    word = None
    for token in entry.get("tokens") or ():
        if not isinstance(token, dict) or "offsets" not in token or token["text"].startswith("[_"):
            continue
        start, end = _span(token, 1)
        if word and not token["text"].startswith(" "):
            word = replace(word, text=word.text + token["text"], end=end)
        else:
            yield from [word] if word else ()
            word = Word(token["text"].strip(), start, end, _number(token.get("p")))
    yield from [word] if word else ()


def _rev_words(document: Entry) -> Iterator[tuple[Word, str | None]]:
    """Punctuation is an element of its own, and in typed transcripts so are notes."""
    names = {own["id"]: own["name"] for own in document.get("speakers") or ()}
    reached: float | None = 0.0
    for monologue in document["monologues"]:
        known = names.get(monologue.get("speaker"))
        named = (monologue.get("speaker_info") or {}).get("display_name") or known
        words: list[Word] = []
        for element in monologue["elements"]:
            text = element["value"].strip()
            start = _number(element.get("ts", element.get("timestamp")))
            end = _number(element.get("end_ts", element.get("end_timestamp")))
            if element.get("type") in ("tag", "unknown") or not text:
                continue
            if words and start is None and not any(map(str.isalnum, text)):
                words[-1] = replace(words[-1], text=words[-1].text + text)
                continue
            start = reached if start is None else start
            reached = start if end is None else end
            confidence = _number(element.get("confidence"))
            spread = Segment.spread(text, start, reached).words
            words += [replace(word, confidence=confidence) for word in spread]
        yield from ((word, named or _speaker(monologue)) for word in words)
