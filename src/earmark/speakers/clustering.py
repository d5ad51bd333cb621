"""Finding the voices among vectors, in memory that grows only with their number."""

import numpy as np
from numpy.typing import NDArray

from earmark.core.arrays import Floats
from earmark.speakers.embeddings import unit

MOST_CLUSTERED = 8000
# Vectors are first put into tight groups, with this mean cosine, of which one voice has several.
TIGHT = 0.62
# Two groups are one voice if their true centres would have this cosine.
SAME_VOICE = 0.74
# The cosine of two vectors of one voice, where a group is too small to say.
USUAL_COSINE, USUAL_WEIGHT = 0.68, 2
# A voice has at least this much speech, unless it is like no other.
LEAST_SECONDS, UNLIKE = 2.5, 0.64
# Whoever talks for long sometimes puts on a voice: a small share that is this close is theirs.
SMALL_SHARE, PUT_ON = 0.2, 0.66

Labels = NDArray[np.intp]


def _tight_groups(vectors: Floats, least: float) -> Labels:
    """Average linkage by chains of nearest neighbours, which needs no table of distances.

    The mean cosine between two groups is the product of their mean vectors.
    """
    means, sizes, labels = vectors.copy(), np.ones(len(vectors)), np.arange(len(vectors))
    is_open, chain = np.ones(len(vectors), bool), list[int]()
    while is_open.any():
        chain = chain or [int(is_open.argmax())]
        own = chain[-1]
        cosines = np.where(is_open, np.einsum("nd,d->n", means, means[own]), -1)
        cosines[own] = -1
        nearest = int(cosines.argmax())
        if cosines[nearest] < least:
            is_open[chain.pop()] = False
        elif len(chain) > 1 and cosines[chain[-2]] >= cosines[nearest] - 1e-6:
            own, other = chain.pop(), chain.pop()
            means[own] += (means[other] - means[own]) * sizes[other] / (sizes[own] + sizes[other])
            sizes[own] += sizes[other]
            labels[labels == other], is_open[other] = own, False
        else:
            chain.append(nearest)
    return np.unique(labels, return_inverse=True)[1]


def _sums(vectors: Floats, labels: Labels) -> Floats:
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, labels, vectors)
    return sums


def _true_lengths(sums: Floats, counts: Floats) -> Floats:
    """Those of the groups' sums without noise, which would make small groups look apart."""
    within = np.einsum("gd,gd->g", sums, sums) - counts + USUAL_WEIGHT * USUAL_COSINE
    lengths: Floats = counts * np.sqrt((within / (counts * (counts - 1) + USUAL_WEIGHT)).clip(0.1))
    return lengths


def voices(vectors: Floats, seconds: Floats, count: int | None) -> Floats:
    """The centre of each voice. With a `count`, that many, if there is speech enough."""
    step = -(-len(vectors) // MOST_CLUSTERED)
    vectors, seconds = vectors[::step], seconds[::step] * step
    labels = _tight_groups(vectors, TIGHT)
    if count and labels.max() + 1 < count:
        labels = _tight_groups(vectors, (1 + TIGHT) / 2)
    sums = _sums(vectors, labels)
    counts, spoken = np.bincount(labels).astype(np.float32), np.bincount(labels, seconds)
    # Only so many groups are compared. The rest join the nearest voice at the end.
    most = np.argsort(-spoken, kind="stable")[: MOST_CLUSTERED // 20]
    sums, counts, spoken = sums[most], counts[most], spoken[most]
    while len(sums) > (count or 1):
        centres = sums / _true_lengths(sums, counts)[:, None]
        cosines = centres @ centres.T - 9 * np.eye(len(sums))
        one, other = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[one, other] < SAME_VOICE:
            is_scrap = (spoken < LEAST_SECONDS) & (
                (cosines.max(1) > UNLIKE) | (spoken < LEAST_SECONDS / 3) | bool(count)
            )
            is_scrap |= (spoken < SMALL_SHARE * spoken[cosines.argmax(1)]) & (
                cosines.max(1) > PUT_ON
            )
            if is_scrap.any():
                other = np.where(is_scrap, spoken, np.inf).argmin()
                one = cosines[other].argmax()
            elif not count:
                break
        for totals in (sums, counts, spoken):
            totals[one] += totals[other]
        kept = np.arange(len(sums)) != other
        sums, counts, spoken = sums[kept], counts[kept], spoken[kept]
    nearest = (vectors @ unit(sums).T).argmax(1)
    return unit(_sums(vectors * seconds[:, None], np.unique(nearest, return_inverse=True)[1]))
