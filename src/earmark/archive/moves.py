"""Finding the passages that an edit has moved."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from earmark.core.transcript import WordRange

# Passages are found by runs of so many words that come once in each version.
ANCHOR = 3
# A shorter part of a sentence may turn up elsewhere by chance.
LEAST_MOVED = 5

# A word's number in the old version and in the new.
Pair = tuple[int, int]


def new_order(old: Sequence[str], new: Sequence[str], borders: Sequence[int]) -> list[WordRange]:
    """All the old words, in ranges, as they come among the new. `borders` end old sentences."""
    ends, edges = set(borders), [(-1, -1), (len(old), len(new))]

    def is_passage(run: list[Pair]) -> bool:
        is_sentence = run[0][0] in ends and run[-1][0] + 1 in ends
        return len(run) >= LEAST_MOVED or is_sentence or run[0] in edges or run[-1] in edges

    def cut(before: Pair, after: Pair) -> int:
        """The words between two passages go with the one that they still adjoin."""
        gap = range(before[0] + 1, after[0])
        leanings = (is_kept(n, before) - is_kept(n, after) for n in gap)
        scores = dict(enumerate(accumulate(leanings, initial=0), gap.start))
        return max(scores, key=lambda at: (at in ends, scores[at]))

    def is_kept(number: int, beside: Pair) -> bool:
        at = number - beside[0] + beside[1]
        return 0 <= at < len(new) and old[number] == new[at]

    found = _runs(sorted([*edges, *_anchored(old, new, borders)]))
    runs = _runs([pair for run in found if is_passage(run) for pair in run])
    cuts = [0, *(cut(one[-1], other[0]) for one, other in pairwise(runs)), len(old)]
    placed = sorted(zip((run[0][1] for run in runs), pairwise(cuts), strict=True))
    return [(first, last) for _, (first, last) in placed if first < last]


def _anchored(old: Sequence[str], new: Sequence[str], borders: Sequence[int]) -> list[Pair]:
    wanted = {
        at: tuple(old[at : min(at + ANCHOR, last)])
        for first, last in pairwise(borders)
        for at in range(first, max(last - ANCHOR, first) + 1)
    }
    sizes = range(1, ANCHOR + 1)
    before, after = (
        [(tuple(side[at : at + n]), at) for n in sizes for at in range(len(side) - n + 1)]
        for side in (old, new)
    )
    counts = [Counter(words for words, _ in side) for side in (before, after)]
    places = dict(after)
    pairs = {
        at + n: places[words] + n
        for at, words in wanted.items()
        if counts[0][words] == counts[1][words] == 1
        for n in range(len(words))
    }
    return [(one, other) for other, one in {b: a for a, b in pairs.items()}.items()]


def _runs(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Those that follow each other in both versions."""
    following = dict(pairwise(sorted(at for _, at in pairs)))
    runs: list[list[Pair]] = []
    for pair in pairs:
        if not runs or following.get(runs[-1][-1][1]) != pair[1]:
            runs.append([])
        runs[-1].append(pair)
    return runs


def reordered_range(words: WordRange, order: Sequence[WordRange]) -> WordRange:
    """A range that is torn apart goes with its largest part."""

    def shared(passage: WordRange) -> int:
        return min(words[1], passage[1]) - max(words[0], passage[0])

    first, last = own = max(order, key=shared)
    shift = sum(b - a for a, b in order[: order.index(own)]) - first
    return max(words[0], first) + shift, min(words[1], last) + shift
