"""`train`. The recipes are imported late, so that `--help` needs no extra."""

from pathlib import Path
from typing import Annotated

from earmark.cli.options import COUNT, SEVERAL, option
from earmark.cli.terminal import say
from earmark.models.catalogue import (
    CLEANER,
    INCIDENTS,
    LOCATOR,
    POINTER,
    QUESTION_WORDING,
    READER,
    RERANKER,
    SHAPES,
    TAGGER,
)

Squad = Annotated[Path, option("a SQuAD file")]
Labelled = Annotated[list[Path], option("labelled text")]
Work = Annotated[Path, option("for checkpoints and the result")]
Examples = Annotated[int, COUNT, option("how many questions to train on")]
Spoken = Annotated[int, COUNT, option("how many paragraphs Sphinx really hears")]
Passes = Annotated[int, COUNT, option("how many passes over the text")]


def reader(
    file: Squad, folder: Work, /, *, examples: Examples = 14_000, spoken: Spoken = 48
) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.reader(file, folder, examples, spoken), READER.adapter_variable)


def reranker(
    file: Squad, folder: Work, /, *, examples: Examples = 6000, spoken: Spoken = 48
) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.reranker(file, folder, examples, spoken), RERANKER.adapter_variable)


def pointer(file: Squad, folder: Work, /, *, examples: Examples = 7000) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.pointer(file, folder, examples), POINTER.adapter_variable)


def questions(file: Squad, folder: Work, /) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.questions(file, folder), QUESTION_WORDING.variable)


def answers(
    meetings: Annotated[Path, option("JSON lines of meetings, with questions")],
    file: Squad,
    folder: Work,
    /,
) -> None:
    from earmark.lab.training import recipes

    for path, part in zip(recipes.answers(meetings, file, folder), (SHAPES, LOCATOR), strict=True):
        _saved(path, part.variable)


def tagger(
    file: Squad,
    folder: Work,
    /,
    *,
    translations: Annotated[Path | None, option("JSON lines of id, language and text")] = None,
) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.tagger(file, folder, translations), TAGGER.adapter_variable)


def cleaner(
    files: Labelled,
    folder: Work,
    /,
    *,
    fluent: Annotated[tuple[Path, ...], SEVERAL, option("text with nothing to cut", "FILE")] = (),
    passes: Annotated[int | None, COUNT, option("default: 10, more for short text")] = None,
    fresh: Annotated[bool, option("do not start from Earmark's cleaner")] = False,
) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.cleaner(files, folder, fluent, passes, fresh), CLEANER.variable)


def incidents(files: Labelled, folder: Work, /, *, passes: Passes = 3) -> None:
    from earmark.lab.training import recipes

    _saved(recipes.incidents(files, folder, passes), INCIDENTS.adapter_variable)


def relevance(
    relevant: Annotated[Path, option("a folder of such clips")],
    other: Annotated[Path, option("a folder of clips that are not")],
    folder: Work,
    /,
) -> None:
    from earmark.lab.training import recipes

    path, precision, chance = recipes.relevance(relevant, other, folder)
    say(f"Average precision on held-out clips: {precision:.2f}, where chance is {chance:.2f}.")
    if precision <= chance.high:
        say(f"Saved {path}. It is no better than chance, so do not use it.")
    else:
        say("That score is misleading if the folders differ in speakers, stations or languages.")
        say(f"Saved {path}. Give that file to `earmark incidents --relevance` to use it.")


def _saved(path: Path, variable: str) -> None:
    say(f"Saved {path}. Set {variable} to that file to use it.")
