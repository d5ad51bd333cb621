"""Writing the names that were heard as their list spells them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, filterfalse

from earmark.core.transcript import Segment, Word
from earmark.formats.name_lists import Name
from earmark.models.languages import is_taught
from earmark.recognition.decoding.name_bias import parts
from earmark.recognition.names import odds
from earmark.recognition.names.near_misses import Candidate, NearMisses, Token
from earmark.text.everyday import is_everyday
from earmark.text.matcher import Sounds, pronounced
from earmark.text.sounds import sounds
from earmark.text.terms import terms

MOST_SOUND_WORDS = 4
# How far a word with a capital may be from the sound that the list gives.
MOST_APART = 0.35


class Speller:
    """In the languages that are `judged`, the recogniser has already weighed the near misses."""

    def __init__(self, names: Sequence[Name], judged: Collection[str | None] = ()) -> None:
        # A list that is all in capitals says nothing about case.
        if len(names) > 1 and all(n.written == n.written.upper() for n in names):
            names = [
                n._replace(written=n.written.title()) if len(n.written) > 4 else n for n in names
            ]
        pairs = [(part, part) for name in names for part in parts(name)]
        pairs += [(name.written, name.written) for name in names]
        self._written = {tuple(terms(said)): written for said, written in reversed(pairs)}
        self._written |= {tuple(terms(n.written)): n.written for n in reversed(names)}
        # Jose and José may both be listed.
        self._accented = {said.casefold(): written for said, written in reversed(pairs)}
        self._accented |= {n.written.casefold(): n.written for n in reversed(names)}
        self._by_sound: dict[str, dict[str, str]] = {}
        for written, sound in names:
            if sound:
                said = terms(sound)
                self._written[tuple(said)] = written
                self._by_sound.setdefault(sounds(said), {}).setdefault(sound, written)
        self._names, self._judged = names, judged
        self._longest = max(MOST_SOUND_WORDS, *map(len, self._written))

    @cached_property
    def _near_misses(self) -> NearMisses:
        return NearMisses(self._names)

    def __call__(self, segment: Segment) -> Segment:
        words, found, first = segment.words, [], 0
        tokens = [Token.of(word.text, word.confidence or 0) for word in words]
        near = {} if segment.language in self._judged else self._near(tokens, segment.language)
        while first < len(words):
            exact = self._names_at(tokens, first, segment.language)
            last, name = near.get(first) or next(exact, (first + 1, None))
            if name is None:
                found.append(words[first])
            else:
                text = tokens[first].opening + name + tokens[last - 1].closing
                found += _spelled(words[first:last], text)
            first = last
        if tuple(found) == words:
            return segment
        respelled = Segment.of(found)
        return replace(segment, text=respelled.text, words=respelled.words)

    def _near(self, tokens: list[Token], language: str | None) -> dict[int, tuple[int, str]]:
        """For the first word of each near miss, the number after its last, and the name."""
        candidates = self._near_misses.candidates(tokens, language)
        found = odds.believed(filterfalse(_is_another_known_word, candidates), "sound")
        return {
            own.first: (own.last, self._written.get(tuple(terms(own.name)), own.name))
            for own, _ in found
        }

    def _names_at(
        self, tokens: list[Token], first: int, language: str | None
    ) -> Iterator[tuple[int, str]]:
        """The longest first."""
        run = [token.text for token in tokens[first : first + self._longest]]
        saids = list(accumulate(tuple(terms(core)) for core in run))
        for count in range(len(run), 0, -1):
            said, heard = saids[count - 1], " ".join(run[:count])
            name = self._written.get(said) or (self._by_sound and self._sounding(said, heard))
            if name and tuple(terms(name)) == said:
                name = self._accented.get(heard.casefold(), name)
            ending = tokens[first + count - 1].closing
            if (
                not name
                and ending[:2] in ("'s", "’s")
                and (name := self._written.get((*said, "s")))
            ):
                name = name[:-2]
            is_broken = any("," in token.closing for token in tokens[first : first + count - 1])
            if name and (not is_broken or "," in name):
                if name.islower() and name == heard.lower():
                    name = heard
                if not _is_everyday_word(heard, name, language):
                    yield first + count, name.removesuffix(".") if "." in ending else name

    def _sounding(self, said: tuple[str, ...], heard: str) -> str | None:
        """Recognisers spell a sound in many ways, but an ordinary word has to match it exactly."""
        if not (alike := self._by_sound.get(sounds(list(said)))):
            return None
        if heard.islower():
            return next((alike[own] for own in alike if pronounced(own) == pronounced(heard)), None)
        (apart,) = Sounds([heard]).apart(Sounds(list(alike)))
        return list(alike.values())[apart.argmin()] if apart.min() <= MOST_APART else None


def _is_another_known_word(candidate: Candidate) -> bool:
    """A recogniser knows both Austria and Australia, so their sound alone cannot overrule it."""
    own = candidate.evidence
    return bool(own["name known"]) and not own["heard unknown"] and not own["same sound"]


def _is_everyday_word(heard: str, name: str, language: str | None) -> bool:
    """A Hope on the list does not make every hope a person, nor does the WHO every who."""
    if heard.lower() != name.lower() or not (heard.islower() or name.isupper()):
        return False
    plainly_cased = name.isupper() or name == name.title()
    if is_taught(language):  # it is heard with no capitals at all
        return False
    return plainly_cased and (language != "en" or is_everyday(heard))


def _spelled(heard: Sequence[Word], text: str) -> list[Word]:
    """The same times if there are as many words, and otherwise the whole time shared out."""
    words = Segment.spread(text, heard[0].start, heard[-1].end).words
    if len(words) == len(heard):
        words = tuple(replace(old, text=new.text) for old, new in zip(heard, words, strict=True))
    else:
        confidence = min(word.confidence or 0 for word in heard)
        words = tuple(replace(word, confidence=confidence) for word in words)
    before = Segment.of(heard)
    if len(words) == len(heard) and terms(before.text) == terms(text):
        return list(words)
    plain = before.text if before.without_list is None else before.without_list
    return [replace(word, without_list="" if at else plain) for at, word in enumerate(words)]
