"""`models`."""

from argparse import Namespace
from typing import Any

from earmark.cli.terminal import show, show_json, show_table
from earmark.core.errors import InputError
from earmark.models.catalogue import INCIDENTS, MODELS, Model
from earmark.models.store import home, location, prepare
from earmark.places import atlas


def listing(options: Namespace) -> None:
    if options.download is not None:
        by_job = {model.job: model for model in MODELS}
        if unknown := [job for job in options.download if job not in by_job]:
            raise InputError(f"No model has the job {unknown[0]!r}. Choose {', '.join(by_job)}.")
        for job in options.download or by_job:
            prepare(by_job[job])
            if by_job[job] is INCIDENTS:
                atlas.load()
    rows = [_describe(model) for model in MODELS]
    if options.json:
        return show_json(rows)
    show_table(
        ("job", "for", "model", "licence", "on disk"),
        (
            (
                r["job"],
                r["purpose"],
                r["model"],
                r["licence"],
                f"{r['bytes'] / 1e6:.0f} MB" if r["ready"] else "not yet",
            )
            for r in rows
        ),
    )
    show()
    show(f"They are kept in {home() / 'models'}")


def _describe(model: Model) -> dict[str, Any]:
    folder = location(model)
    return {
        "job": model.job,
        "purpose": model.purpose,
        "model": model.source,
        "licence": model.licence if model.source == model.default else None,
        "ready": folder.is_dir(),
        "bytes": sum(file.stat().st_size for file in folder.glob("*")),
    }
