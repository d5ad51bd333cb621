"""What is known of the speech before it is heard, in the form that the recognisers take."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from earmark.core.arrays import Samples
from earmark.models.runtime import once
from earmark.recognition.decoding.beam import Scored, Scorer

Encoding = TypeVar("Encoding")


@dataclass(frozen=True, eq=False)
class Tokens:
    """The UTF-8 of each token, with a space before a word, and how to get a text's tokens."""

    spellings: Sequence[bytes]
    numbers: Callable[[str], list[int]]
    recogniser: str
    # From text as it is written to text as the spellings have it.
    respelled: Callable[[str], str] = str


Source = Callable[[Tokens], Scorer | None]


class Names(Protocol):
    """A list of expected names. `near_misses` finds the words that sound like them."""

    def scorer(self, tokens: Tokens) -> Scorer: ...

    @property
    def near_misses(self) -> Callable[[], Any]: ...


class Biasing:
    """Each of `sources` makes a scorer for a recogniser's tokens, or has nothing to add.

    So does a list of `names`. Biasings that share `encodings` encode the same audio only once.
    """

    def __init__(
        self,
        *sources: Source,
        names: Names | None = None,
        encodings: dict[Hashable, Any] | None = None,
    ) -> None:
        self._sources, self.names, self._encodings = sources, names, encodings
        self._scorer = once(self._combined)

    def with_source(self, source: Source) -> "Biasing":
        return Biasing(*self._sources, source, names=self.names, encodings=self._encodings)

    def with_names(self, names: Names | None) -> "Biasing":
        return Biasing(*self._sources, names=names, encodings=self._encodings) if names else self

    def remembering(self) -> "Biasing":
        """The same, but it encodes the same audio only once for as long as it is kept."""
        own = copy(self)
        own._encodings = {} if self._encodings is None else self._encodings
        return own

    def scorer(self, tokens: Callable[[], Tokens], with_names: bool = True) -> Scorer | None:
        names = self.names if with_names else None
        return self._scorer(tokens(), names) if self._sources or names else None

    def encoded(self, encode: Callable[[Samples], Encoding], samples: Samples) -> Encoding:
        if self._encodings is None:
            return encode(samples)
        key = encode, samples.tobytes()
        if key not in self._encodings:
            self._encodings[key] = encode(samples)
        encoding: Encoding = self._encodings[key]
        return encoding

    def _combined(self, tokens: Tokens, names: Names | None) -> Scorer | None:
        if names:
            found = [self._scorer(tokens, None), names.scorer(tokens)]
        else:
            found = [source(tokens) for source in self._sources]
        scorers = [scorer for scorer in found if scorer]
        return _Sum(scorers) if len(scorers) > 1 else next(iter(scorers), None)


class _Sum:
    def __init__(self, scorers: list[Scorer]) -> None:
        self._scorers = scorers
        self.start = tuple(scorer.start for scorer in scorers)
        self.spellings = scorers[0].spellings
        self.reach = sum(scorer.reach for scorer in scorers)

    def advance(self, state: tuple[Hashable, ...], token: int) -> Scored:
        parts = (s.advance(own, token) for s, own in zip(self._scorers, state, strict=True))
        states, gains, bonuses = zip(*parts, strict=True)
        return Scored(states, sum(gains), sum(bonuses))


UNBIASED = Biasing()
