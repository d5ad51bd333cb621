"""The incidents that people have confirmed or dismissed."""

import sqlite3
from dataclasses import replace

from rapidfuzz.fuzz import ratio

from earmark.archive import records
from earmark.core.errors import ChangedError, InputError
from earmark.core.transcript import Frame, Recording
from earmark.incidents.taxonomy import CONFIRMED, VERDICTS, type_named
from earmark.places.atlas import key_of

# With no times to go by, sentences this alike, out of 100, are the same one.
SAME_EVIDENCE = 85


def judge(
    database: sqlite3.Connection, recording: Recording, frame: Frame, verdict: str | None
) -> Frame:
    if verdict not in (*VERDICTS, None):
        raise InputError(f"{verdict!r} is not a verdict. Give {', '.join(VERDICTS)} or None.")
    frame = replace(frame, type=type_named(frame.type), recording=recording, verdict=verdict)
    if not _still_said(database, recording, [frame]):
        raise ChangedError(f"{recording.name} no longer has those words. List the incidents again.")
    others = [
        own for own in records.frames_in(database, "verdicts", recording) if not is_same(own, frame)
    ]
    database.execute("DELETE FROM verdicts WHERE recording = ?", [recording.id])
    rows = (
        (*records.frame_row(recording, own), own.verdict) for own in (*others, frame) if own.verdict
    )
    database.executemany(f"INSERT INTO verdicts VALUES (?{', ?' * 11})", rows)
    return frame


def is_same(judged: Frame, frame: Frame) -> bool:
    """A frame that is found again may have corrected words, or other coordinates."""
    if judged.type != frame.type:
        return False
    if judged.start is None or frame.start is None:
        same_words = overlap = ratio(judged.evidence, frame.evidence) >= SAME_EVIDENCE
    else:
        same_words = (judged.start, judged.end) == (frame.start, frame.end)
        overlap = judged.start < (frame.end or 0) and frame.start < (judged.end or 0)
    old, new = (f" {key_of(own.place or '')} " for own in (judged, frame))
    if old == new:
        return same_words or overlap
    if not same_words or (frame.place or "") in judged.evidence:
        return False
    # The place was corrected. An incident that was dismissed for a wrong one deserves a new look.
    is_replaced = not judged.place or judged.place not in frame.evidence
    return old in new or (is_replaced and judged.verdict == CONFIRMED)


def _still_said(
    database: sqlite3.Connection, recording: Recording, frames: list[Frame]
) -> list[Frame]:
    said = records.excerpt(database, recording).transcript.text.replace(" ", "") if frames else ""
    return [frame for frame in frames if frame.evidence and frame.evidence.replace(" ", "") in said]


def judged(database: sqlite3.Connection, recording: Recording, found: list[Frame]) -> list[Frame]:
    """What a person confirmed stays for as long as its words do, found again or not."""
    if not (given := records.frames_in(database, "verdicts", recording)):
        return found
    frames = [
        replace(frame, verdict=next((j.verdict for j in given if is_same(j, frame)), None))
        for frame in found
    ]
    lost = [j for j in given if j.verdict == CONFIRMED and not any(is_same(j, f) for f in found)]
    return frames + _still_said(database, recording, lost)
