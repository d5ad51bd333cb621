"""What a watch of folders checks first, and what it has reported already."""

import os
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.transcript import Frame, Transcript, overlap
from earmark.incidents.combining import site_of
from earmark.models.catalogue import INCIDENTS
from earmark.models.store import prepare
from earmark.places import atlas
from earmark.text.terms import terms

# The share of a recording's words that a longer one must begin with, to be the same one.
SAME_OPENING = 0.8


def check(folders: Sequence[Path], settle: float) -> None:
    """What can fail now should not wait for the first file."""
    if wrong := [folder for folder in folders if not os.path.isdir(folder)]:
        raise InputError(f"{wrong[0]} is not a folder. Give the folder to watch.")
    if not 0 <= settle < float("inf"):
        raise InputError(f"Cannot wait {settle} seconds for a file. Give 0 or more.")
    prepare(INCIDENTS)
    atlas.load()
    progress.log.info("Watching %s.", ", ".join(map(str, folders)))


def is_beginning(part: Transcript, whole: Transcript) -> bool:
    """Otherwise the logger has used the file's name again."""
    said, everything = terms(part.text), terms(whole.text)
    is_shorter = (part.duration or 0, len(said)) < (whole.duration or 0, len(everything))
    opening = Levenshtein.normalized_similarity(said, everything[: len(said)])
    return is_shorter and opening >= SAME_OPENING


def is_reported(frame: Frame, reported: Sequence[Frame]) -> bool:
    return any(
        (old.type, site_of(old)) == (frame.type, site_of(frame)) and _coincide(old, frame)
        for old in reported
    )


def _coincide(one: Frame, other: Frame) -> bool:
    """Speech that is recognised twice keeps its times better than the numbers of its words."""
    if one.start is None or other.start is None:
        return overlap(one.word_range, other.word_range)
    return one.start < (other.end or 0) and other.start < (one.end or 0)
