"""Telling the language of each sentence in a text."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from earmark.models.runtime import once

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# One short sentence is weak evidence, so a change of language has to earn this many nats.
CHANGE_COST = 4.0
LEAST_PROBABILITY = 1e-4


@once
def load() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def likelihoods(text: str, among: Collection[str]) -> dict[str, float]:
    """The probability of each of these languages, given that it is one of them."""
    ranked = {code: share + 1e-30 for code, share in load().rank(text) if code in among}
    total = sum(ranked.values())
    return {code: share / total for code, share in ranked.items()}


def steadiest(
    evidence: Sequence[Mapping[str, float]], change_cost: float = CHANGE_COST
) -> list[str]:
    """The likeliest label of each item, given its probabilities and that labels seldom change."""
    labels = sorted({max(item, key=item.__getitem__) for item in evidence if item})
    if len(labels) < 2:
        return labels * len(evidence)
    totals, origins = np.zeros(len(labels)), []
    for item in evidence:
        changed = totals.max() - change_cost
        origins.append(np.where(totals >= changed, np.arange(len(labels)), totals.argmax()))
        shares = [item.get(label, 0) + LEAST_PROBABILITY for label in labels]
        totals = np.maximum(totals, changed) + np.log(shares)
    path = [int(totals.argmax())]
    for origin in reversed(origins[1:]):
        path.append(int(origin[path[-1]]))
    return [labels[number] for number in reversed(path)]


def identify(texts: Sequence[str], among: Collection[str]) -> list[str]:
    return steadiest([likelihoods(text, among) for text in texts])
