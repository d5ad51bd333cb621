"""One call of `add`: its settings, and its report of what became of each file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from earmark.archive.store import index
from earmark.archive.store import names as name_list
from earmark.archive.store.database import Database
from earmark.core import progress
from earmark.core.dates import Date, Moment, as_moment
from earmark.core.files import printable
from earmark.core.transcript import Recording
from earmark.formats.name_lists import Names, as_names
from earmark.models.languages import language_codes
from earmark.pipeline.discovery import say_skipped
from earmark.pipeline.stages import Options
from earmark.places.gazetteer import Regions, as_regions
from earmark.speakers.diarisation import as_count

MOST_NAMED = 20


@dataclass
class Added:
    """What `add` did. Skipped and failed files come with the reason.

    `updated` holds the recordings that took an edited or a late transcript, or late audio.
    """

    recordings: list[Recording] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)
    updated: list[Recording] = field(default_factory=list)


@dataclass
class Addition:
    database: Database
    source: str | None
    date: Moment | None
    options: Options
    tier: str | None = None
    is_watched: bool = False
    report: Added = field(default_factory=Added)

    @classmethod
    def checked(
        cls,
        database: Database,
        source: str | None = None,
        date: Date | None = None,
        language: str | None = None,
        names: Names = (),
        translate: bool = False,
        speakers: bool | int = True,
        region: Regions = None,
        scheduler: str | None = None,
        tier: str | None = None,
    ) -> "Addition":
        """From the arguments of `Archive.add`. The names join the archive's list."""
        language_codes(language)
        moment, new = as_moment(date) if date else None, as_names(names)
        regions, _ = as_regions(region), as_count(speakers)
        with database.writing() as connection:
            index.check_model(connection)
            expected = name_list.remember(connection, new)
        options = Options(language, expected, regions, speakers, translate, scheduler=scheduler)
        return cls(database, source, moment, options, tier)

    def name_and_source(self, path: Path) -> tuple[str, str]:
        source = self.source or Path(os.path.abspath(path)).parent.name
        return printable(path.name), printable(source)

    def skip(self, path: Path, reason: str) -> None:
        self.report.skipped.append((path, reason))
        say_skipped(path, reason)

    def pass_over(self, paths: Sequence[Path], reason: str) -> None:
        """A folder of photographs should not fill the screen."""
        for path in paths[:MOST_NAMED]:
            self.skip(path, reason)
        if more := paths[MOST_NAMED:]:
            self.report.skipped += [(path, reason) for path in more]
            progress.log.info("Skipped %d more like that, which --json lists.", len(more))

    def fail(self, path: Path, reason: str) -> None:
        self.report.failed.append((path, reason))
        progress.log.error("%s", reason)

    def warn_apart(self, transcript: Path | str, audio: str) -> None:
        message = "%s does not match the speech in %s, so they are separate recordings."
        progress.log.warning(message, printable(transcript), printable(audio))
