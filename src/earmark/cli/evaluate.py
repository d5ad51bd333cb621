"""`eval`."""

from argparse import Namespace

from earmark.cli.terminal import show_json, show_table
from earmark.evaluation.asr import evaluate


def asr(options: Namespace) -> None:
    results = evaluate(options.manifests, language=options.language, joined=options.joined)
    if options.json:
        return show_json(results)
    columns = list(results[0])
    show_table([name.replace("_", " ") for name in columns], ([*row.values()] for row in results))
