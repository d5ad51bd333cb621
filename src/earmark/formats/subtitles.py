"""The syntax of SubRip and WebVTT."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from earmark.core.words import columns, join
from earmark.formats import ANY_ENGLISH_MARK, NOT_UNDERSTOOD, without_overlap_notes

_TIME = r"(?:(\d+):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,6}))?"
_TIMING = re.compile(rf"{_TIME}\s*(?:--?|[–—])>\s*{_TIME}(?:\s.*)?")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^>]+)>|</v>(?=\n-\u00a0)")
_MARKUP = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt|span)(?:[\s.][^<>]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}", re.I
)
# SubRip has no escapes. A word joiner is invisible, and keeps players from seeing markup.
_JOINER = "\u2060"
# Heads each of two speakers' lines. Its no-break space tells it from a dash in someone's text.
DASH = "-\u00a0"
# A name as WhisperX writes it in SubRip. It holds until the next one.
_LABEL = re.compile(r"\[([^\[\]]+)\]:(?: |$)")
_UNKNOWN = "?"
LONGEST_NAME = 36


class Cue(NamedTuple):
    text: str
    start: float
    end: float
    speaker: str | None = None
    english: str | None = None


class Line(NamedTuple):
    """`lead` is the dash or the name that is shown before the text."""

    text: str
    speaker: str | None
    lead: str = ""


class Subtitle(NamedTuple):
    lines: list[Line]
    start: float
    end: float


def label(speaker: str | None) -> str:
    name = " ".join((speaker or _UNKNOWN).replace("[", "(").replace("]", ")").split())
    while columns(name) > LONGEST_NAME:
        name = name.removesuffix("…")[:-1] + "…"
    return f"[{name}]: "


def subtitle_kind(text: str) -> str | None:
    """Which format the text begins as, whatever its file is called."""
    lines = text[:1000].split("\n")
    opening = [line.strip() for line in lines if line.strip()][:3]
    if opening and opening[0].split()[0] == "WEBVTT":
        return "vtt"
    return "srt" if any(map(_TIMING.fullmatch, opening)) else None


def read_cues(text: str, kind: str) -> Iterator[Cue]:
    shown: list[Line] = []
    blocks = list(_blocks(text, kind))
    if not blocks and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise ValueError("it has no lines like 00:00:01,000 --> 00:00:02,000")
    # Automatic captions roll: each cue repeats the last line of the one before.
    repeats = sum(len(b[2]) > 1 and a[2][-1:] == b[2][:1] for a, b in pairwise(blocks))
    rolling = repeats > max(len(blocks) / 4, 2) or bool(re.search(r"<\d[\d:.]+><c>", text))
    named = None
    for start, end, lines in blocks:
        new = lines[1:] if rolling and lines[:1] == shown[-1:] else lines
        shown, said = lines or shown, []
        for line in new:
            if line.lead:
                named = None if line.lead == _UNKNOWN else line.lead
            is_speech = line.text != NOT_UNDERSTOOD
            said.append(line._replace(speaker=line.speaker or named) if is_speech else line)
        yield from _turns([line for line in said if line.text], start, end)


def _turns(lines: list[Line], start: float, end: float) -> Iterator[Cue]:
    """A cue for each voice, sharing the time by the length of what they say."""
    marks = [ANY_ENGLISH_MARK.match(line.text) for line in lines]
    english = join(mark.string[mark.end() :] for mark in marks if mark) if any(marks) else None
    said = [line for line, mark in zip(lines, marks, strict=True) if not mark]
    total, reached = sum(len(line.text) for line in said), 0
    for speaker, turn in groupby(said, lambda line: line.speaker):
        texts = [line.text for line in turn]
        shares = reached / total, (reached := reached + sum(map(len, texts))) / total
        first, last = (round(start + (end - start) * share, 3) for share in shares)
        yield Cue(join(texts), first, last, speaker, english)


def _lines(raw: str) -> Iterator[Line]:
    parts = _VOICE.split(re.sub(r"(?i)<br\s*/?>|\\N", "\n", raw))
    for voice, marked in zip([None, *parts[1::2]], parts[::2], strict=True):
        plain = _MARKUP.sub("", marked)
        for line in plain.splitlines():
            line = line.strip().removeprefix(DASH)
            name = _LABEL.match(line)
            line = _unescaped(without_overlap_notes(line[name.end() :] if name else line))
            if name or line.strip("-– "):
                speaker = voice and html.unescape(voice.strip())
                yield Line(line, speaker, _unescaped(name[1]) if name else "")


def _unescaped(text: str) -> str:
    # Only whole entities, so that "R&D" and "a&not" stay as they were typed.
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return text.replace(_JOINER, "").strip()


def _blocks(text: str, kind: str) -> Iterator[tuple[float, float, list[Line]]]:
    lines = [line.strip() for line in text.splitlines()]
    timings = [
        number
        for number, line in enumerate(lines)
        if re.match(r"\d.*\d\s*(--?|[–—])>\s*\d+:", line)
    ]
    for at, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        timing = _TIMING.fullmatch(lines[at])
        if timing is None:
            raise ValueError(f"line {at + 1} has a time that cannot be read")
        start, end = _seconds(*timing.groups("0")[:4]), _seconds(*timing.groups("0")[4:])
        if end < start:
            raise ValueError(f"the cue on line {at + 1} ends before it starts")
        body = lines[at + 1 : following]
        if following < len(lines):
            body = _without_label(body, kind, numbered=_is_numbered(lines, at))
        raw = "\n".join(body)
        if kind == "vtt":
            raw = re.sub(r"(?s)\n\n(?:NOTE|STYLE|REGION)\b.*", "", raw)
        yield start, end, list(_lines(raw))


def _is_numbered(lines: list[str], timing: int) -> bool:
    before = next((line for line in lines[max(timing - 3, 0) : timing][::-1] if line), "")
    return before.isdecimal()


def _without_label(body: list[str], kind: str, numbered: bool) -> list[str]:
    """Drop the next cue's number or name from the end of this one's lines."""
    filled = [number for number, line in enumerate(body) if line]
    if not filled:
        return body
    last = filled[-1]
    leads_next = last == len(body) - 1 and last > 0 and not body[last - 1]
    if body[last].isdecimal():
        is_label = leads_next or (numbered and (len(filled) > 1 or last == len(body) - 1))
    else:
        is_label = leads_next and kind == "vtt" and len(filled) > 1
    return body[:last] if is_label else body


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return round(int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}"), 3)


def _stamp(seconds: float, point: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    whole, fraction = divmod(milliseconds, 1000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{whole:02}{point}{fraction:03}"


def write_srt(cues: Iterable[Subtitle]) -> str:
    blocks = []
    for number, cue in enumerate(cues, 1):
        text = re.sub(
            r"<(?=[\w/])|\{(?=\\)|--(?=>)|\\(?=[Nnh])|&(?=#?\w+;)",
            rf"\g<0>{_JOINER}",
            "\n".join(map(_shown, cue.lines)),
        )
        blocks.append(f"{number}\n{_stamp(cue.start, ',')} --> {_stamp(cue.end, ',')}\n{text}\n\n")
    return "".join(blocks)


def _shown(line: Line) -> str:
    """Speech that looks like a speaker's name is kept from being read as one."""
    is_like_name = _LABEL.match(line.text)
    return (line.lead + _JOINER * bool(is_like_name) + line.text).rstrip()


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\\", "&#92;")


def write_vtt(cues: Iterable[Subtitle]) -> str:
    blocks = ["WEBVTT\n\n"]
    for cue in cues:
        turns = [list(turn) for _, turn in groupby(cue.lines, lambda line: line.speaker)]
        text = "\n".join(_voiced(turn, is_closed=len(turns) > 1) for turn in turns)
        blocks.append(f"{_stamp(cue.start, '.')} --> {_stamp(cue.end, '.')}\n{text}\n\n")
    return "".join(blocks)


def _voiced(turn: list[Line], is_closed: bool) -> str:
    text, speaker = _escaped("\n".join(map(_shown, turn))), turn[0].speaker
    if not speaker:
        return text
    return f"<v {_escaped(' '.join(speaker.split()))}>{text}{'</v>' * is_closed}"
