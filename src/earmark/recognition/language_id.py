"""Identifying the language of a piece from its sound."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from earmark.audio.pieces import Piece, in_frames
from earmark.core.sample import SAMPLE_RATE
from earmark.models.catalogue import IDENTIFIER
from earmark.recognition.networks import parakeet, whisper
from earmark.recognition.taught.language import Language, installed

IDENTIFIED_FRAMES, IDENTIFIER_PADDING = in_frames(6), 3 * SAMPLE_RATE // 2
# With less probability than this on Parakeet's languages, it need not be tried.
SURELY_FOREIGN = 0.05
SURELY_TAUGHT, TAUGHT_SHARE = 0.74, 0.97


def identified(piece: Piece) -> dict[str, float]:
    model, samples = whisper.load(IDENTIFIER), piece[:IDENTIFIED_FRAMES].samples
    return model.languages(model.encode(samples, len(samples) + IDENTIFIER_PADDING))


def spoken_languages(piece: Piece) -> dict[str, float]:
    """The identifier's probabilities, most of which go to a taught language that fits them."""
    spoken = identified(piece)
    if taught := likeliest_taught(spoken, SURELY_TAUGHT):
        spoken = {code: (1 - TAUGHT_SHARE) * share for code, share in spoken.items()}
        spoken[taught] = spoken.get(taught, 0) + TAUGHT_SHARE
    return spoken


def european_share(spoken: dict[str, float]) -> float:
    return sum(spoken.get(code, 0) for code in parakeet.LANGUAGES)


def likeliest_european(spoken: dict[str, float]) -> str:
    return max(sorted(parakeet.LANGUAGES), key=spoken.__getitem__)


def is_foreign(spoken: dict[str, float] | None) -> bool:
    return spoken is not None and european_share(spoken) < SURELY_FOREIGN


def signature(clips: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Which known languages the identifier takes these clips for, as mean log-probabilities."""
    return {code: fmean(math.log(own[code] + 1e-9) for own in clips) for code in clips[0]}


def likeliest_taught(spoken: Mapping[str, float], least: float) -> str | None:
    """The taught language that is most like what the identifier heard, if any is alike enough."""
    best, code = max(((likeness(own, spoken), own.code) for own in installed()), default=(-1, None))
    return code if best >= least else None


def likeness(language: Language, spoken: Mapping[str, float]) -> float:
    """Up to 1, by the correlation of the identifier's output with the language's signature."""
    own = signature([spoken])
    pairs = [(usual, own[code]) for code, usual in language.signature.items() if code in own]
    return float(np.corrcoef(np.transpose(pairs))[0, 1])
