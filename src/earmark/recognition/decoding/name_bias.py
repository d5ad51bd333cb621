"""Favouring listed names while decoding. A name earns its reward only once it is complete."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from anyascii import anyascii

from earmark.core.words import UNSPACED
from earmark.formats.name_lists import Name
from earmark.recognition.decoding.beam import END, Scored
from earmark.recognition.decoding.biasing import Tokens
from earmark.text.everyday import is_everyday, sounds_everyday
from earmark.text.phonemes import listed
from earmark.text.stems import MOST_ENDING, SHORTEST_STEM, stem
from earmark.text.terms import fold, terms

# In nats, for a list of a hundred. The longer a name, the less a recogniser expected it.
REWARD, PER_LETTER, MOST_LETTERS = 6.0, 0.7, 10
# A short Chinese name may be one token, which a high reward would have Whisper write anywhere.
PER_CHARACTER, MOST_CHARACTERS = 2.0, 3
# Each name of a longer list is less likely to be said, and so is one word of a name.
PER_LOG_SIZE, LESS_FOR_A_PART, SHORTEST_PART = 1.0, 2.0, 4
# The recogniser already expects a word of the dictionary, and cannot hear if "coal" is Cole.
LESS_IF_KNOWN, LESS_IF_EVERYDAY = 2.0, 4.0
# A name with an ending earns nearly as much, or the list would cut the ending off.
LESS_FOR_AN_ENDING = 3.0
_BREAKS = re.compile(r"[\s!-/:-@\[-`{-~‘-‟«»…–—¿¡、。，！？：；·・]+")
_TIGHT_SPACE = re.compile(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")


def _plain(spelling: bytes) -> bytes:
    """Without case or accents, and with a space for punctuation. Whisper splits some characters."""
    try:
        return _BREAKS.sub(" ", fold(spelling.decode())).encode()
    except UnicodeDecodeError:
        return spelling.lower()


def _forms(text: str) -> set[bytes]:
    """Between spaces, where the script has them. The unfolded forms meet split characters."""
    forms = set()
    for form in (fold(text), text, text.lower()):
        spaced = _TIGHT_SPACE.sub("", f" {_BREAKS.sub(' ', form).strip()} ")
        forms.add(spaced.encode().lower())
    return forms


def log_size(names: Sequence[Name]) -> float:
    return math.log(max(len(names) / 100, 1))


def _worth(text: str) -> float:
    if re.fullmatch(f"[{UNSPACED}\\W]+", text):
        return PER_CHARACTER * min(len(terms(text)) - 1, MOST_CHARACTERS)
    letters = min(len(anyascii("".join(terms(text)))), MOST_LETTERS)
    is_known = all(map(listed, terms(text)))
    less = LESS_IF_KNOWN * is_known + LESS_IF_EVERYDAY * sounds_everyday(text)
    return REWARD + PER_LETTER * letters - less


def parts(name: Name) -> Iterator[str]:
    """The words of a short name that may be said without the rest."""
    words = [word.strip(",.()") for word in re.split("[ ·・]", name.written)]
    if len(words) in (2, 3):
        yield from (
            word for word in words if len(anyascii(word)) >= SHORTEST_PART and not is_everyday(word)
        )


class NameBias:
    """Its state is the longest end of the text so far that begins a name."""

    def __init__(self, names: Sequence[Name], tokens: Tokens) -> None:
        self.spellings = tokens.spellings
        self._rewards: dict[bytes, float] = {}
        self._stems: dict[bytes, float] = {}
        crowding = PER_LOG_SIZE * log_size(names)
        for name in names:
            whole = [(text, 0.0) for text in name if text]
            for text, less in whole + [(part, LESS_FOR_A_PART) for part in parts(name)]:
                worth = _worth(text) - crowding - less
                for form in _forms(tokens.respelled(text)):
                    reward = max(worth, self._rewards.get(form, 0.1))
                    self._rewards[form] = reward
                    root = stem(form.decode().rstrip())
                    if len(root) > SHORTEST_STEM and form.endswith(b" "):
                        self._stems[root.encode()] = max(reward - LESS_FOR_AN_ENDING, 0)
        self._bonuses: dict[bytes, float] = {}
        for form, reward in sorted(self._rewards.items(), key=lambda entry: entry[1]):
            self._bonuses.update((form[:end], reward) for end in range(1, len(form)))
        self._bonuses[b" "] = 0
        self.start = b" "
        self.reach = max(self._rewards.values())
        self._plain = cache(lambda token: _plain(self.spellings[token]))
        self.advance = lru_cache(maxsize=200_000)(self._advance)

    def _advance(self, state: bytes, token: int) -> Scored:
        spelling = b" " if token == END else self._plain(token)
        text = state + (spelling.lstrip() if state.endswith(b" ") else spelling)
        starts = [at for at, byte in enumerate(text) if byte == 32 or byte >= 0xE0]
        ends = range(len(state) + 1, len(text) + 1)
        gain = sum(max((self._reward(text[at:end]) for at in starts), default=0) for end in ends)
        for at in starts:
            bonus = self._bonuses.get(text[at:]) or self._inflected(text[at:])
            if bonus or text[at:] == b" ":
                return Scored(text[at:], gain, bonus)
        return Scored(b"", gain, 0)

    def _reward(self, text: bytes) -> float:
        return self._rewards.get(text) or (self._inflected(text[:-1]) if text[-1:] == b" " else 0)

    def _inflected(self, text: bytes) -> float:
        for cut in range(len(text) - 1, max(len(text) - 2 * MOST_ENDING, 1) - 1, -1):
            if reward := self._stems.get(text[:cut]):
                ending = text[cut:].decode(errors="ignore")
                return reward if len(ending) <= MOST_ENDING and " " not in ending else 0
        return 0
