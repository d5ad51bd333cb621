"""Language models for a spoken question (Stoyanchev et al. 2008): its topic, and its wording."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from earmark.core.errors import ModelError
from earmark.core.files import replacing
from earmark.models.catalogue import QUESTION_WORDING
from earmark.models.runtime import loaded
from earmark.models.store import shipped
from earmark.recognition.decoding.biasing import Tokens
from earmark.recognition.decoding.ngrams import ORDER, Fusion, Ngrams

# The paper's lambda: the passages' share of the mixture.
TOPIC_SHARE = 0.75


def fusion(
    tokens: Tokens, passages: Sequence[str], wording: bool = True, share: float = TOPIC_SHARE
) -> Fusion | None:
    shares = [(Ngrams.of(map(tokens.numbers, passages)), share)] if passages else []
    recogniser, asked = _wording(shipped(QUESTION_WORDING))
    if wording and recogniser == tokens.recogniser:
        shares.append((asked, 1 - share))
    return Fusion(shares, tokens) if shares else None


@loaded
def _wording(path: Path) -> tuple[str, Ngrams]:
    try:
        arrays = load_file(path)
        recogniser = safe_open(path, "numpy").metadata()["recogniser"]  # type: ignore[no-untyped-call]
        return recogniser, Ngrams(
            [(arrays[f"keys{n}"], arrays[f"counts{n}"]) for n in range(ORDER)]
        )
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise ModelError(
            f"Cannot read {path}: {error}. Name a file that `earmark train questions` wrote."
        ) from error


def write_wording(questions: Iterable[str], tokens: Tokens, path: Path, credit: str) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    for order, (keys, counts) in enumerate(Ngrams.of(map(tokens.numbers, questions)).tables):
        # Long n-grams that came only once are most of the size, and belong to their topics.
        kept = counts > (order > 1)
        arrays |= {f"keys{order}": keys[kept], f"counts{order}": counts[kept]}
    with replacing(path) as draft:
        draft.write_bytes(save(arrays, {"recogniser": tokens.recogniser, "trained on": credit}))
