"""Withholding words that are in a language which the recogniser took for another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from earmark.recognition.recognisers.protocol import Utterance

# What came before in the same language counts as so many seconds of speech, and is forgotten
# over so many.
EARLIER_SECONDS, MEMORY_SECONDS = 20.0, 30.0
MOST_BELIEF = 6.0


class Beliefs:
    """A few seconds prove little, so each utterance is judged with those before it.

    One of these serves all the files of a group.
    """

    def __init__(self) -> None:
        # For each language: the seconds that are remembered, and their mean belief.
        self._earlier: dict[str | None, tuple[float, float]] = defaultdict(lambda: (0.0, 0.0))

    def judged(
        self, utterances: Iterable[tuple[Utterance, bool]]
    ) -> Iterator[tuple[Utterance, bool]]:
        for own, note in utterances:
            yield own if self._is_believed(own) else Utterance([], missed=own.span), note

    def _is_believed(self, utterance: Utterance) -> bool:
        if utterance.belief is None:
            return True
        own = min(max(utterance.belief, -MOST_BELIEF), MOST_BELIEF)
        seconds = max(utterance.span[1] - utterance.span[0], 0.1)
        heard, mean = self._earlier[utterance.language]
        total = heard + seconds
        self._earlier[utterance.language] = (
            min(total, MEMORY_SECONDS),
            (heard * mean + seconds * own) / total,
        )
        return seconds * own + min(heard, EARLIER_SECONDS) * mean > 0
