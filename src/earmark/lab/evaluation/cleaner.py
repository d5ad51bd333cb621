"""How well verbose words are found, and how much of fluent text is cut."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

from earmark.cleaning.cleaned import clean_quietly
from earmark.cleaning.features import parts
from earmark.core import progress
from earmark.lab.data.labelled import Labelled, forms_of, read_labelled
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation.qa import Row, percent

# From a text to the ranges of its characters that go.
Cutter = Callable[[str], Sequence[tuple[int, int]]]


def earmark_cuts(text: str) -> Sequence[tuple[int, int]]:
    return clean_quietly(text)[0].removed


def read_test(path: Path) -> list[Labelled]:
    """A SQuAD file stands for fluent text."""
    if path.suffix.lower() != ".json":
        return read_labelled(path)
    return [Labelled(words := p.text.split(), [0] * len(words)) for p in read_squad(path)]


def measure(entries: Sequence[Labelled], cut: Cutter, ignored: Collection[str] = ()) -> Row:
    counts, exact = Counter[tuple[bool, bool]](), []
    size = lost = 0
    for entry in progress.each("Cleaning", entries):
        if entry.labels is None:
            continue
        gone = set(chain.from_iterable(range(*span) for span in cut(entry.text)))
        size, lost = size + len(entry.text), lost + len(gone)
        given = [
            start + len(parts(token).before) * bool(parts(token).form) in gone
            for start, token in zip(entry.starts(), entry.tokens, strict=True)
        ]
        unscored = set(_saying(entry.tokens, ignored))
        counts.update((bool(entry.labels[n]), given[n]) for n in set(range(len(given))) - unscored)
        if entry.original:
            kept = (token for token, is_cut in zip(entry.tokens, given, strict=True) if not is_cut)
            exact.append(forms_of(" ".join(kept)) == forms_of(entry.original))
    right, wanted = counts[True, True], counts[True, True] + counts[True, False]
    made = right + counts[False, True]
    return {
        "precision": round(100 * right / made, 1) if made and wanted else None,
        "recall": round(100 * right / wanted, 1) if wanted else None,
        "f1": round(200 * right / (made + wanted), 1) if wanted else None,
        "exact": percent(exact),
        "characters_cut": round(100 * lost / max(size, 1), 3),
    }


def _saying(tokens: Sequence[str], phrases: Collection[str]) -> Iterator[int]:
    forms = [parts(token).form for token in tokens]
    for phrase in map(forms_of, phrases):
        for at in range(len(forms)):
            if forms[at : at + len(phrase)] == phrase:
                yield from range(at, at + len(phrase))
