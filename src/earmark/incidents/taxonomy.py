"""LORELEI's eleven types of incident, and the words by which users choose them."""

import re

from earmark.core.errors import InputError

BY_LETTER = {
    "U": "Civil Unrest or Wide-spread Crime",
    "P": "Elections and Politics",
    "E": "Evacuation",
    "F": "Food Supply",
    "I": "Infrastructure",
    "M": "Medical Assistance",
    "S": "Shelter",
    "T": "Terrorism or other Extreme Violence",
    "R": "Urgent Rescue",
    "X": "Utilities, Energy, or Sanitation",
    "W": "Water Supply",
}
TYPES = tuple(BY_LETTER.values())
SHORT_NAMES = (
    "unrest politics evacuation food infrastructure medical shelter terrorism rescue utilities "
    "water"
).split()
LEAST_CONFIDENCE = 0.5
VERDICTS = CONFIRMED, DISMISSED = "confirmed", "dismissed"


def type_named(name: str) -> str:
    """By any of its words, or their beginnings."""
    words = re.findall(r"\w+", name.lower())
    fitting = [t for t in TYPES if all(re.search(rf"\b{word}", t.lower()) for word in words)]
    if len(fitting) != 1:
        raise InputError(f"{name!r} is not one type. Choose from {', '.join(SHORT_NAMES)}.")
    return fitting[0]
