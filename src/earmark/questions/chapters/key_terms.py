"""The words and phrases that set a chapter apart from the rest of its recording."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from earmark.core.words import join
from earmark.questions.chapters.vocabulary import Item

KEY_TERMS = 5
# The longest phrase. A name in Chinese may be spelled with more items than that.
MOST_WORDS, MOST_ITEMS = 3, 6
# A term's score grows with this power of its count, and this power of its words.
BY_COUNT, BY_LENGTH = 0.6, 0.45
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
            if count > 1 or len(phrase) == 1 or _is_name(phrase):
                weights = [item.weight for item in phrase]
                weight = max(weights) if _is_name(phrase) else sum(weights) / len(weights)
                share = count / everywhere[stems]
                found[stems] = weight * len(phrase) ** BY_LENGTH * count**BY_COUNT * share
        return found

    def key_terms(self, scores: dict[Stems, float]) -> tuple[str, ...]:
        chosen, used = list[str](), set[str]()
        least = LEAST_SHARE * max(scores.values(), default=0)
        for part in sorted(scores, key=lambda stems: -scores[stems]):
            if len(chosen) == KEY_TERMS or scores[part] <= least:
                break
            stems = self._whole(part)
            written = _written(self._usual(stems))
            if len(written) > 1 and used.isdisjoint(stems):
                chosen.append(written)
                used.update(stems)
        return tuple(chosen)

    def _whole(self, stems: Stems) -> Stems:
        """The longest phrase that it is never said without."""
        count, size = self.counts[stems], len(stems)
        wholes = (
            other
            for other, own in self.counts.items()
            if own == count > 1 and any(other[at : at + size] == stems for at in range(len(other)))
        )
        return max(wholes, key=len, default=stems)

    def _usual(self, stems: Stems) -> tuple[Item, ...]:
        return max(self._forms[stems], key=self._forms[stems].__getitem__)


def _phrases(sentence: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    """Runs of words that all say something, or that make a name such as "Los Angeles"."""
    for first, opening in enumerate(sentence):
        if not opening.weight and not (first and _is_name([opening])):
            continue
        for last in range(first + 1, min(first + MOST_ITEMS, len(sentence)) + 1):
            phrase = tuple(sentence[first:last])
            is_phrase = all(item.weight for item in phrase) or _is_name(phrase)
            if not is_phrase or len({item.stem for item in phrase}) < len(phrase):
                break
            if len(phrase) > MOST_WORDS and " " in _written(phrase):
                break
            yield phrase


def _is_name(phrase: Sequence[Item]) -> bool:
    return all(item.written.istitle() and len(item.stem) > 1 for item in phrase)


def _written(phrase: Sequence[Item]) -> str:
    return join(item.written for item in phrase)
