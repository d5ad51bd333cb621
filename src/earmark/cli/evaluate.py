"""`eval`."""

from argparse import Namespace
from collections.abc import Iterable
from itertools import chain
from typing import Any

from earmark.cli.terminal import show_json, show_table
from earmark.core.errors import InputError
from earmark.core.extras import needs
from earmark.lab.data.squad import read_squad


def asr(options: Namespace) -> None:
    from earmark.lab.evaluation.asr import evaluate

    _report(evaluate(options.manifests, language=options.language, joined=options.joined), options)


def qa(options: Namespace) -> None:
    from earmark.lab.evaluation.qa import over_archive, questions, with_passage

    files = {str(file): read_squad(file) for file in options.files}
    if not options.ablation:
        measure = over_archive if options.whole else with_passage
        rows = [{"file": file} | measure(read, options.questions) for file, read in files.items()]
        return _report(rows, options)
    with needs("train"):
        from earmark.lab.evaluation.ablation import ablate
    training, work = options.ablation
    tests = {file: questions(read, options.questions) for file, read in files.items()}
    _report(
        list(ablate(read_squad(training), tests, options.examples, options.spoken, work)), options
    )


def names(options: Namespace) -> None:
    from earmark.lab.evaluation.spoken_questions import evaluate

    _report(list(evaluate(read_squad(options.file), options.questions, options.folder)), options)


def cleaner(options: Namespace) -> None:
    from earmark.lab.data.labelled import read_training_data
    from earmark.lab.evaluation.cleaner import Cutter, earmark_cuts, measure, read_test

    tests = {str(file): read_test(file) for file in options.files}
    others: Iterable[tuple[str, Cutter]] = ()
    if options.ablation:
        with needs("train"):
            from earmark.lab.evaluation.cleaner_ablation import cutters
        others = cutters(read_training_data(options.ablation), options.passes)
    rows = [
        {"cleaner": name, "file": file} | measure(entries, cut, options.ignore)
        for name, cut in chain(others, [("Earmark", earmark_cuts)])
        for file, entries in tests.items()
    ]
    _report(rows, options)


def incidents(options: Namespace) -> None:
    from earmark.lab.data.incident_sets import read_sets
    from earmark.lab.evaluation.incidents import evaluate, type_measures

    texts = read_sets([options.file])
    if options.ablation and not all(text.is_complete for text in texts):
        raise InputError(f"--ablation compares types, which {options.file} does not give.")
    if not (rows := evaluate(texts)):
        raise InputError(f'{options.file} has nothing to score. Give each text its "types".')
    if options.ablation:
        with needs("train"):
            from earmark.lab.evaluation.incident_ablation import classifiers
        rows = [{"classifier": "Earmark"} | rows[0]] + [
            {"classifier": name} | type_measures(texts, score([text.text for text in texts]))
            for name, score in classifiers(read_sets(options.ablation))
        ]
    _report(rows, options)


def _report(rows: list[dict[str, Any]], options: Namespace) -> None:
    if options.json:
        return show_json(rows)
    show_table(
        [name.replace("_", " ") for name in rows[0]],
        ([row.get(n) for n in rows[0]] for row in rows),
    )
