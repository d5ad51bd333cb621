"""What was learnt from meetings. `earmark.lab.training.chapters` makes the file."""

import json
from dataclasses import dataclass
from functools import cache

from earmark.core.sample import DATA

PATH = DATA / "chapters.json"


@dataclass(frozen=True)
class Weights:
    """`cues` has a weight for each English word in each window.

    `chatter` has the words that are in most meetings, each with the share of those that it is in.
    """

    signs: list[float]
    cues: dict[str, list[float]]
    chapters: list[float]
    chatter: dict[str, float]


@cache
def shipped() -> Weights:
    return Weights(**json.loads(PATH.read_bytes()))
