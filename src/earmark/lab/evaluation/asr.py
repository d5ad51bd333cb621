"""Word and character error rates."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

from earmark.core.extras import needs
from earmark.lab.data.recognised import transcripts_of
from earmark.models.languages import known_code
from earmark.pipeline.stages import Options
from earmark.teaching.manifests import Clip, join_clips, read_manifest
from earmark.text.chinese import simplified


@cache
def normaliser(english: bool) -> Callable[[str], str]:
    with needs("eval"):
        from whisper_normalizer.basic import BasicTextNormalizer
        from whisper_normalizer.english import EnglishTextNormalizer
    normalise: Callable[[str], str] = EnglishTextNormalizer() if english else BasicTextNormalizer()
    return normalise


def count_errors(clips: Iterable[Clip], texts: Iterable[str]) -> Counter[str]:
    """Edits from each clip's true text to the recognised one, after Whisper's normalisers."""
    counts: Counter[str] = Counter()
    for clip, text in zip(clips, texts, strict=True):
        normalise = normaliser(known_code(clip.language or "en") == "en")
        truth, heard = (normalise(simplified(side)).split() for side in (clip.text, text))
        counts.update(edit.tag for edit in Levenshtein.editops(truth, heard))
        counts["words"] += len(truth)
        counts["characters"] += len("".join(truth))
        counts["character errors"] += Levenshtein.distance("".join(truth), "".join(heard))
    return counts


def _percent(part: int, total: int) -> float | None:
    return round(100 * part / total, 2) if total else None


def rates(counts: Counter[str]) -> dict[str, Any]:
    return {
        "words": counts["words"],
        "wer": _percent(counts["replace"] + counts["delete"] + counts["insert"], counts["words"]),
        "substitutions": counts["replace"],
        "deletions": counts["delete"],
        "insertions": counts["insert"],
        "cer": _percent(counts["character errors"], counts["characters"]),
    }


def evaluate(
    manifests: list[Path], language: str | None = None, joined: bool = False
) -> list[dict[str, Any]]:
    """A row for each manifest and, if there are several, one for them all."""
    normaliser(True)
    totals: dict[str, Counter[str]] = {}
    for manifest, clips in [(manifest, read_manifest(manifest)) for manifest in manifests]:
        with tempfile.TemporaryDirectory() as scratch:
            if joined:
                clips = [join_clips(clips, Path(scratch, "joined.wav"))]
            totals[str(manifest)] = _measure(clips, language)
    if len(totals) > 1:
        totals["all"] = sum(totals.values(), Counter())
    return [
        {"manifest": name}
        | rates(counts)
        | {
            "not_understood": _percent(
                counts["not understood"], counts["understood"] + counts["not understood"]
            ),
            "seconds": round(counts["milliseconds"] / 1000),
        }
        for name, counts in totals.items()
    ]


def _measure(clips: list[Clip], language: str | None) -> Counter[str]:
    transcripts = list(transcripts_of([clip.audio for clip in clips], Options(language=language)))
    counts = count_errors(clips, (transcript.text for transcript in transcripts))
    for segment in (segment for transcript in transcripts for segment in transcript.segments):
        kind = "understood" if segment.understood else "not understood"
        counts[kind] += round(1000 * ((segment.end or 0) - (segment.start or 0)))
    counts["milliseconds"] = round(1000 * sum(t.duration or 0 for t in transcripts))
    return counts
