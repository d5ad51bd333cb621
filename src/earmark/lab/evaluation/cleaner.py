"""How well verbose words are found, and how much of fluent text is cut."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from earmark.cleaning.cleaned import clean_quietly
from earmark.cleaning.features import parts
from earmark.cleaning.stretches import in_text
from earmark.core import progress
from earmark.lab.data.labelled import Labelled, forms_of, read_labelled
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation.qa import Row, percent
from earmark.lab.scores import bootstrap

# From a text to the ranges of its characters that go.
Cutter = Callable[[str], Sequence[tuple[int, int]]]


class Tally(NamedTuple):
    """One text's cuts in tokens, its size and loss in characters, and whether a pair matches."""

    right: int
    wanted: int
    made: int
    size: int
    lost: int
    exact: bool | None


def earmark_cuts(text: str) -> Sequence[tuple[int, int]]:
    return clean_quietly(text)[0].removed


def cuts_by(label: Callable[[Sequence[str]], list[int]], text: str) -> list[tuple[int, int]]:
    """What a labeller would cut by itself, with no guards."""
    words = in_text(text)
    labels = label([word.text for word in words]) if words else []
    return [
        (word.start, word.start + len(parts(word.text).before + parts(word.text).core))
        for word, label in zip(words, labels, strict=True)
        if label
    ]


def read_test(path: Path) -> list[Labelled]:
    """A SQuAD file stands for fluent text."""
    if path.suffix.lower() != ".json":
        return read_labelled(path)
    return [Labelled(words := p.text.split(), [0] * len(words)) for p in read_squad(path)]


def measure(entries: Sequence[Labelled], cut: Cutter, ignored: Collection[str] = ()) -> Row:
    return scored(tallies(entries, cut, ignored))


def tallies(entries: Sequence[Labelled], cut: Cutter, ignored: Collection[str]) -> list[Tally]:
    found = []
    for entry in progress.each("Cleaning", entries):
        if entry.labels is None:
            continue
        gone = set(chain.from_iterable(range(*span) for span in cut(entry.text)))
        given = [
            start + len(parts(token).before) * bool(parts(token).form) in gone
            for start, token in zip(entry.starts(), entry.tokens, strict=True)
        ]
        places = set(range(len(given))).difference(_saying(entry.tokens, ignored))
        wanted, made = ({n for n in places if cuts[n]} for cuts in (entry.labels, given))
        kept = " ".join(t for t, is_cut in zip(entry.tokens, given, strict=True) if not is_cut)
        exact = forms_of(kept) == forms_of(entry.original) if entry.original else None
        counts = len(wanted & made), len(wanted), len(made), len(entry.text), len(gone)
        found.append(Tally(*counts, exact))
    return found


def scored(found: Sequence[Tally], against: Sequence[Tally] = ()) -> Row:
    """`against` is another cleaner's tallies of the same texts."""
    right, wanted, made, size, lost = (sum(tally[n] or 0 for tally in found) for n in range(5))
    f1 = bootstrap(_f1s(found)) if wanted else None
    row: Row = {
        "precision": round(100 * right / made, 1) if made and wanted else None,
        "recall": round(100 * right / wanted, 1) if wanted else None,
        "f1": round(f1.value, 1) if f1 else None,
        "f1_interval": f"{f1.low:.1f} to {f1.high:.1f}" if f1 else None,
        "exact": percent([tally.exact for tally in found if tally.exact is not None]),
        "characters_cut": round(100 * lost / max(size, 1), 3),
    }
    if against:
        row["f1_difference"] = f"{bootstrap(_f1s(found), _f1s(against)):+.1f}" if f1 else None
    return row


def _f1s(found: Sequence[Tally]) -> list[tuple[int, int]]:
    return [(200 * tally.right, tally.wanted + tally.made) for tally in found]


def _saying(tokens: Sequence[str], phrases: Collection[str]) -> Iterator[int]:
    forms = [parts(token).form for token in tokens]
    for phrase in map(forms_of, phrases):
        for at in range(len(forms)):
            if forms[at : at + len(phrase)] == phrase:
                yield from range(at, at + len(phrase))
