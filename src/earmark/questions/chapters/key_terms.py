"""The words and phrases that set a chapter apart from the rest of its recording."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from earmark.core.words import join
from earmark.questions.chapters.vocabulary import Item

KEY_TERMS, LONGEST_PHRASE = 5, 3
# A term's score grows with this power of its count, and a phrase's by this factor for each word.
BY_COUNT, BY_WORD = 0.6, 1.3
# A term that scores less than this share of the best is left out.
LEAST_SHARE = 0.2

Stems = tuple[str, ...]
Sentences = Sequence[Sequence[Item]]


class Terms:
    """Those of one chapter."""

    def __init__(self, sentences: Sentences) -> None:
        self._forms: dict[Stems, Counter[tuple[Item, ...]]] = defaultdict(Counter)
        for sentence in sentences:
            for phrase in _phrases(sentence):
                self._forms[tuple(item.stem for item in phrase)][phrase] += 1
        self.counts = Counter({stems: forms.total() for stems, forms in self._forms.items()})

    def scores(self, everywhere: Counter[Stems]) -> dict[Stems, float]:
        """`everywhere` has the counts in the whole recording."""
        found = {}
        for stems, count in self.counts.items():
            phrase = self._usual(stems)
            # Words that meet only once are a phrase if they are a name.
            if count > 1 or len(phrase) == 1 or all(item.written.istitle() for item in phrase):
                weight = sum(item.weight for item in phrase) / len(phrase)
                share = count / everywhere[stems]
                found[stems] = weight * BY_WORD ** len(phrase) * count**BY_COUNT * share
        return found

    def key_terms(self, scores: dict[Stems, float]) -> tuple[str, ...]:
        chosen, used = list[str](), set[str]()
        least = LEAST_SHARE * max(scores.values(), default=0)
        for stems in sorted(scores, key=lambda stems: -scores[stems]):
            if len(chosen) == KEY_TERMS or scores[stems] < least:
                break
            written = join(item.written for item in self._usual(stems))
            if len(written) > 1 and used.isdisjoint(stems):
                chosen.append(written)
                used.update(stems)
        return tuple(chosen)

    def _usual(self, stems: Stems) -> tuple[Item, ...]:
        return max(self._forms[stems], key=self._forms[stems].__getitem__)


def _phrases(sentence: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    """Runs of words that all say something, with no mark between them and none said twice."""
    for first in range(len(sentence)):
        phrase: tuple[Item, ...] = ()
        for item in sentence[first : first + LONGEST_PHRASE]:
            if not item.weight or any(item.stem == other.stem for other in phrase):
                break
            yield (phrase := (*phrase, item))
