"""`corpus` and `eval`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Token, ValidationError

from earmark.cli.options import COUNT, SEVERAL, AllOrSome, Json, Language, option
from earmark.cli.terminal import show, show_json, show_table
from earmark.cli.train import Examples, Labelled, Passes, Spoken, Squad
from earmark.lab.data.squad import read_squad, spread
from earmark.lab.evaluation import comparisons


def _noise_levels(_: type, tokens: Sequence[Token]) -> tuple[float | None, ...]:
    return tuple(_noise_level(token.value.lower()) for token in tokens)


def _noise_level(text: str) -> float | None:
    if text == "clean":
        return None
    with suppress(ValueError):
        if -60 <= (decibels := float(text.removesuffix("db"))) <= 120:
            return decibels
    raise ValueError(f"{text!r} is neither decibels from -60 to 120 nor 'clean'.")


_SNR = option("decibels of speech over white noise, or clean", "DB", converter=_noise_levels)
_READERS = option("train twelve readers on a SQuAD file, in a folder, and compare", "TRAIN DIR")
Ablation = Annotated[tuple[Path, ...], SEVERAL, option("also train the paper's on these", "TRAIN")]


def corpus(
    file: Squad,
    folder: Path,
    /,
    *,
    snr: Annotated[tuple[float | None, ...], SEVERAL, _SNR] = (),
    recogniser: Literal["earmark", "sphinx"] = "earmark",
    voices: Annotated[tuple[str, ...], SEVERAL, option("Piper voices, which take turns")] = (),
    paragraphs: AllOrSome = None,
) -> None:
    from earmark.lab.data.corpus import build
    from earmark.lab.data.voices import VOICES

    chosen = spread(read_squad(file), paragraphs)
    for path in build(chosen, folder, voices or VOICES, snr or [None], recogniser):
        show(str(path))


def asr(
    manifests: Annotated[list[Path], option("JSON lines of audio and text")],
    /,
    *,
    language: Language = None,
    joined: Annotated[bool, option("join each manifest's clips into one file")] = False,
    json: Json = False,
) -> None:
    from earmark.lab.evaluation.asr import evaluate

    _report(evaluate(manifests, language=language, joined=joined), json)


def qa(
    files: Annotated[list[Path], option("SQuAD files, or what `corpus` wrote")],
    /,
    *,
    questions: AllOrSome = None,
    whole: Annotated[bool, option("ask an archive of all the paragraphs")] = False,
    ablation: Annotated[tuple[Path, Path] | None, _READERS] = None,
    examples: Examples = 24_000,
    spoken: Spoken = 12,
    json: Json = False,
) -> None:
    if whole and ablation:
        raise ValidationError(msg="Give only one of --whole and --ablation.")
    if ablation:
        return _report(comparisons.readers(files, questions, *ablation, examples, spoken), json)
    _report(comparisons.answers(files, questions, whole), json)


def speakers(
    manifest: Annotated[Path, option("JSON lines of audio with its speakers' turns")],
    /,
    *,
    json: Json = False,
) -> None:
    from earmark.lab.evaluation.speakers import evaluate

    _report(evaluate(manifest), json)


def conversations(
    files: Annotated[list[Path], option("JSON lines of meetings or scenes, with questions")],
    /,
    *,
    questions: AllOrSome = None,
    json: Json = False,
) -> None:
    for row in comparisons.conversations(files, questions):
        _report([row], json)


def chapters(
    file: Annotated[Path, option("JSON lines of meetings, with their topics")],
    /,
    *,
    json: Json = False,
) -> None:
    from earmark.lab.data.conversations import read_conversations
    from earmark.lab.evaluation.chapters import evaluate

    _report(evaluate(read_conversations(file)), json)


def names(
    file: Squad,
    folder: Annotated[Path, option("for the synthetic speech")],
    /,
    *,
    questions: Annotated[int, COUNT] = 300,
    json: Json = False,
) -> None:
    from earmark.lab.evaluation.spoken_questions import evaluate

    _report(evaluate(read_squad(file), questions, folder), json)


def cleaner(
    files: Labelled,
    /,
    *,
    ignore: Annotated[tuple[str, ...], SEVERAL, option("do not score these", "PHRASE")] = (),
    ablation: Ablation = (),
    passes: Passes = 3,
    json: Json = False,
) -> None:
    _report(comparisons.cleaners(files, ignore, ablation, passes), json)


def incidents(labelled: Path, /, *, ablation: Ablation = (), json: Json = False) -> None:
    _report(comparisons.classifiers(labelled, ablation), json)


def _report(measured: Iterable[dict[str, Any]], json: bool) -> None:
    rows = list(measured)
    if json:
        return show_json(rows)
    heading = [name.replace("_", " ") for name in rows[0]]
    show_table(heading, ([row.get(name) for name in rows[0]] for row in rows))
