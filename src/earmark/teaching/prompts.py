"""Choosing what a speaker should read in the time that they have."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence

from earmark.core.errors import InputError
from earmark.formats.name_lists import Name
from earmark.formats.read import from_text
from earmark.recognition.taught.alphabet import Alphabet
from earmark.text.features import grams
from earmark.text.sentences import ends_sentence

# Careful reading, with time to draw breath and find the next line.
UNITS_A_SECOND, SECONDS_BETWEEN = 11, 2
SHORTEST, LONGEST = 15, 220  # units
# What the first hearing of a sound, a pair of sounds and a name is worth.
SOUND, PAIR, NAME = 5.0, 1.0, 10.0


def sentences(text: str) -> list[str]:
    """With no full stops, each line is one."""
    is_punctuated = any(map(ends_sentence, text.split()))
    return [
        s.text for s in from_text(text if is_punctuated else text.replace("\n", "\n\n")).segments
    ]


def choose(text: str, names: Sequence[Name], minutes: float) -> list[tuple[str, float]]:
    """Each with its seconds, the most useful first, so that the reading may stop at any point."""
    alphabet = Alphabet.of([text])
    units = {s: alphabet.respelled(s) for s in sentences(text) if not any(map(str.isdecimal, s))}
    units = {sentence: own for sentence, own in units.items() if SHORTEST <= len(own) <= LONGEST}
    if not units:
        raise InputError(
            "The text has no sentences of 3 to 30 words without digits. Give more prose."
        )
    keys = {alphabet.respelled(name.written) for name in names}
    longest, heard = max((key.count(" ") + 1 for key in keys), default=0), Counter[str]()

    def contents(sentence: str) -> dict[str, float]:
        own, words = units[sentence], units[sentence].split()
        runs = {
            " ".join(words[at : at + n + 1]) for n in range(longest) for at in range(len(words))
        }
        named = dict.fromkeys(runs & keys, NAME)
        return dict.fromkeys(own, SOUND) | dict.fromkeys(grams(own, 2), PAIR) | named

    def seconds(sentence: str) -> float:
        return len(units[sentence]) / UNITS_A_SECOND + SECONDS_BETWEEN

    def worth(sentence: str) -> float:
        gains = (value / (1 + heard[part]) for part, value in contents(sentence).items())
        return math.fsum(gains) / seconds(sentence)

    # A sentence only loses worth, so one that still leads when it is weighed again is the best.
    waiting = sorted((-worth(sentence), sentence) for sentence in units)
    chosen, left = [], minutes * 60
    while waiting and left > SECONDS_BETWEEN + SHORTEST / UNITS_A_SECOND:
        sentence = heapq.heappop(waiting)[1]
        if seconds(sentence) > left:
            continue
        if waiting and (entry := (-worth(sentence), sentence)) > waiting[0]:
            heapq.heappush(waiting, entry)
            continue
        chosen.append((sentence, seconds(sentence)))
        left -= seconds(sentence)
        heard.update(contents(sentence).keys())
    return chosen
