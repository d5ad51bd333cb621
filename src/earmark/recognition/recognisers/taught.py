"""Hearing a taught language, and telling it from others."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from statistics import fmean

import numpy as np

from earmark.core.arrays import Floats
from earmark.core.errors import ModelError
from earmark.core.transcript import Segment
from earmark.formats.name_lists import Name
from earmark.models.catalogue import ENCODER_FEATURES
from earmark.models.languages import taught_codes
from earmark.models.runtime import loaded, once
from earmark.models.store import identity
from earmark.recognition.decoding.beam import Scorer, search
from earmark.recognition.decoding.biasing import UNBIASED, Biasing, Tokens
from earmark.recognition.decoding.name_bias import NameBias
from earmark.recognition.decoding.ngrams import Fusion
from earmark.recognition.hypotheses import Recognised
from earmark.recognition.names.spelling import Speller
from earmark.recognition.networks import ctc_head, encoder_features
from earmark.recognition.networks.ctc_head import STEP_SECONDS
from earmark.recognition.taught.alphabet import BLANK, SPACE
from earmark.recognition.taught.language import Language, installed, load

# The n-gram models' weight, and what each unit gets back, in nats.
WEIGHT, PER_UNIT = 0.7, 2.3
PROSE_SHARE = 3
# A unit's peak comes about this many steps after its sound begins, and before it ends.
LEAD, TRAIL = 2, 4


class Recogniser:
    def __init__(self, language: Language) -> None:
        self.language, alphabet = language, language.alphabet
        spellings = [b"", *(unit.encode() for unit in alphabet.units[1:])]
        self._tokens = Tokens(spellings, alphabet.numbers, language.code, alphabet.respelled)
        self._biased = once(self._with_own)

    def _with_own(self, biasing: Biasing) -> Biasing:
        shares = list(zip(self.language.ngrams, (1, PROSE_SHARE), strict=False))
        if shares:
            biasing = biasing.with_source(lambda tokens: Fusion(shares, tokens, WEIGHT, PER_UNIT))
        return biasing.with_source(partial(_boost, self.language.names))

    def features(self, samples: Floats) -> Floats:
        if self.language.ears != identity(ENCODER_FEATURES):
            raise ModelError(
                f"{self.language.code} was taught with {self.language.ears.replace('--', '/')}. "
                f"Set {ENCODER_FEATURES.variable} to that model."
            )
        return encoder_features.load()(samples)

    def words(self, features: Floats, biasing: Biasing = UNBIASED) -> list[Recognised]:
        chances = ctc_head.log_chances(self.language.weights, features)
        scorer = self._biased(biasing).scorer(lambda: self._tokens)
        steps = ctc_head.Steps(chances)
        units = [c for c in search(steps, steps.start, scorer, penalised=False) if c.token != BLANK]
        words = []
        for is_space, run in groupby(units, lambda choice: choice.token == SPACE):
            own = list(run)
            text = self.language.alphabet.written(choice.token for choice in own)
            if not is_space and any(map(str.isalpha, text)):
                start, end = max(own[0].mark - LEAD, 0), min(own[-1].mark + TRAIL, len(chances))
                sureness = math.exp(fmean(choice.log_probability for choice in own))
                words.append(Recognised(text, start * STEP_SECONDS, end * STEP_SECONDS, sureness))
        return words


def _boost(names: Sequence[Name], tokens: Tokens) -> Scorer | None:
    return NameBias(names, tokens) if names else None


recogniser = loaded(Recogniser)


def name_speller() -> Callable[[Segment], Segment]:
    """Writes the names that each segment's language was taught as their list does."""
    codes, speller = taught_codes(), cache(lambda code: (n := load(code).names) and Speller(n))
    return lambda s: own(s) if s.language in codes and (own := speller(s.language)) else s


def signature(hearings: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Which known languages the identifier takes these clips for, as mean log-probabilities."""
    return {code: fmean(math.log(own[code] + 1e-9) for own in hearings) for code in hearings[0]}


def likeliest(spoken: Mapping[str, float], least: float) -> str | None:
    """The taught language that is most like what the identifier heard, if any is alike enough."""
    best, code = max(((likeness(own, spoken), own.code) for own in installed()), default=(-1, None))
    return code if best >= least else None


def likeness(language: Language, spoken: Mapping[str, float]) -> float:
    """Up to 1, by the correlation of the identifier's hearing with the language's signature."""
    own = signature([spoken])
    pairs = [(usual, own[code]) for code, usual in language.signature.items() if code in own]
    return float(np.corrcoef(np.transpose(pairs))[0, 1])
