"""The tables that `earmark eval` prints: Earmark's rows, and those of an ablation."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError
from earmark.core.extras import needs
from earmark.lab.data.conversations import read_conversations
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.data.labelled import read_training_data
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation import bulletins
from earmark.lab.evaluation.cleaner import Cutter, earmark_cuts, read_test, scored, tallies
from earmark.lab.evaluation.conversations import within_each
from earmark.lab.evaluation.incidents import evaluate
from earmark.lab.evaluation.qa import over_archive, questions, with_passage

Rows = list[dict[str, Any]]


def answers(files: Sequence[Path], count: int | None, whole: bool) -> Rows:
    tests = {str(file): read_squad(file) for file in files}
    scored = over_archive if whole else with_passage
    return [{"file": file} | scored(read, count) for file, read in tests.items()]


def conversations(files: Sequence[Path], count: int | None) -> Rows:
    tests = {str(file): read_conversations(file) for file in files}
    return [{"file": file} | within_each(read, count) for file, read in tests.items()]


def readers(
    files: Sequence[Path], count: int | None, training: Path, work: Path, examples: int, spoken: int
) -> Rows:
    tests = {str(file): questions(read_squad(file), count) for file in files}
    with needs("train"):
        from earmark.lab.evaluation.ablation import ablate
    return list(ablate(read_squad(training), tests, examples, spoken, work))


def cleaners(
    files: Sequence[Path], ignore: Sequence[str], ablation: Sequence[Path], passes: int
) -> Rows:
    """In an ablation, each row has its difference from the paper's full model."""
    tests = {str(file): read_test(file) for file in files}
    others: Iterable[tuple[str, Cutter]] = ()
    if ablation:
        with needs("train"):
            from earmark.lab.evaluation.cleaner_ablation import cutters
        others = cutters(read_training_data(ablation), passes)
    found = {
        (name, file): tallies(entries, cut, ignore)
        for name, cut in chain(others, [("Earmark", earmark_cuts)])
        for file, entries in tests.items()
    }
    return [
        {"cleaner": name, "file": file} | scored(own, found.get(("full", file), ()))
        for (name, file), own in found.items()
    ]


def classifiers(file: Path, ablation: Sequence[Path]) -> Rows:
    if bulletins.has_bulletins(file) and not ablation:
        return bulletins.evaluate(bulletins.read_bulletins(file))
    texts = read_sets([file])
    if ablation:
        if not all(text.is_complete for text in texts):
            raise InputError(f"--ablation compares types, which {file} does not give.")
        with needs("train"):
            from earmark.lab.evaluation import incident_ablation
        return incident_ablation.compared(texts, read_sets(ablation))
    if not (rows := evaluate(texts)):
        raise InputError(f'{file} has nothing to score. Give each text its "types".')
    return rows
