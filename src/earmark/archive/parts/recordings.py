"""Adding recordings, doing them again and removing them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.archive import removing, uploads
from earmark.archive.parts.alerts import Alerts
from earmark.archive.parts.base import PathLike, Within, listed_paths
from earmark.archive.removing import Losses
from earmark.archive.store import frames, index, records, unfinished
from earmark.archive.store import names as stored_names
from earmark.archive.store.records import Which
from earmark.core.dates import Date, as_moment
from earmark.core.errors import InputError
from earmark.core.files import label, user_path
from earmark.core.transcript import (
    Recording,
)
from earmark.formats.name_lists import Name, Names, as_names
from earmark.models.languages import language_codes

if TYPE_CHECKING:
    from earmark.archive.addition import Added
    from earmark.archive.learning import Learned
    from earmark.places.gazetteer import Regions


class Recordings(Alerts):
    def add(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        source: str | None = None,
        date: Date | None = None,
        language: str | None = None,
        names: Names = (),
        translate: bool = False,
        speakers: bool | int = True,
        region: "Regions" = None,
        scheduler: str | None = None,
        tier: str | None = None,
    ) -> "Added":
        """Add audio, video, transcripts and folders. A bad file is reported, and stops no other."""
        from earmark.archive.addition import Addition
        from earmark.archive.ingest import Ingest

        settings = source, date, language, names, translate, speakers, region, scheduler, tier
        ingest = Ingest(Addition.checked(self._database, *settings))
        with self.alerting():
            added = ingest.run(listed_paths(paths))
        with self._database.reading() as connection:
            is_for_incidents = bool(region) or frames.any_surveyed(connection)
        if is_for_incidents and added.recordings:
            from earmark.archive.incidents import survey

            survey(self._database, added.recordings)
        return added

    def unfinished(self) -> list[Path]:
        """Files whose adding was interrupted. Adding one again carries on where it stopped."""
        with self._database.reading() as connection:
            return unfinished.paths(connection)

    def abandon(self, paths: PathLike | Iterable[PathLike]) -> None:
        """Erase what has been recognised of these unfinished files."""
        with self._database.writing() as connection:
            unfinished.forget(connection, listed_paths(paths))

    def update(
        self,
        which: Which,
        *,
        name: str | None = None,
        source: str | None = None,
        date: Date | None = None,
        transcript: PathLike | None = None,
    ) -> Recording:
        """Mend a recording's details. `date` may be a year or a month, and "" takes it away.

        `transcript` is a file whose words take the place of the recording's. People's work stays.
        """
        recording, texts = self.recording(which), {"name": name, "source": source}
        details: dict[str, object] = {k: label(v, k) for k, v in texts.items() if v is not None}
        if date is not None:
            details["date"] = as_moment(date) if str(date).strip() else None
        if transcript is not None:
            from earmark.archive.revising import revise_from

            revise_from(self._database, recording, user_path(transcript))
        with self._database.writing() as connection:
            records.set_details(connection, recording.id, **details)
            return records.by_id(connection, recording.id)

    def losses(self, which: Which) -> Losses:
        """The people's work and the audio that `remove` would erase for good."""
        return removing.losses(self._database, self.folder, self.recording(which))

    def remove(self, which: Which) -> Recording:
        """Erase all that the archive holds of a recording. The user's own files are left alone."""
        return self.remove_all([which])[0]

    def remove_all(self, within: Which | Iterable[Which]) -> list[Recording]:
        """Remove several recordings in about the time that one takes."""
        listed = [within] if isinstance(within, Which) else within
        recordings, self._snapshot = list(dict.fromkeys(map(self.recording, listed))), None
        uploads.clear_scratch(self.folder)
        removing.remove(self._database, self.folder, recordings)
        return recordings

    def redo(
        self,
        within: Within = None,
        *,
        language: str | None = None,
        whole: bool = False,
        names: Names = (),
        region: "Regions" = None,
        speakers: bool | int = False,
    ) -> list[Recording]:
        """Recognise again what was not understood. Gives the recordings that changed.

        With `whole`, `names` or `region`, all of the speech is recognised again. With `speakers`,
        which may be their number, they are told apart again. People's work stays.
        """
        from earmark.archive.redoing import AUTO, Redo
        from earmark.places.gazetteer import as_regions
        from earmark.speakers.diarisation import as_count

        code = language if language == AUTO else ",".join(language_codes(language)) or None
        new, regions, _ = as_names(names), as_regions(region) or None, as_count(speakers)
        whole = whole or bool(new or regions)
        if within is None and (whole or speakers):
            raise InputError("That would do every recording again. Name the ones that you mean.")
        recordings = self.recordings(within=within)
        with self._database.writing() as connection:
            index.check_model(connection)
            stored_names.remember(connection, new)
        return list(Redo(self._database, code, whole, regions, speakers).run(recordings))

    def learn(self, language: str, within: Within = None) -> "Learned":
        """Teach a language from corrected lines. If that helps, its other lines are done again.

        In the recordings `within`, speech that was not understood is taken to be in the language.
        """
        from earmark.archive.learning import learn

        named = [] if within is None else self.recordings(within=within)
        with self._database.reading() as connection:
            index.check_model(connection)
        return learn(self._database, language, named)

    def name_list(self) -> list[Name]:
        """The names that `add` was given, and biases recognition towards."""
        with self._database.reading() as connection:
            return stored_names.listed(connection)

    def remember_names(self, names: str | Iterable[str | Name]) -> None:
        with self._database.writing() as connection:
            stored_names.remember(connection, _entries(names))

    def forget_names(self, names: str | Iterable[str | Name]) -> None:
        with self._database.writing() as connection:
            stored_names.forget(connection, _entries(names))


def _entries(names: str | Iterable[str | Name]) -> list[Name]:
    """A lone string is a name here, and not the path of a list."""
    return as_names([names] if isinstance(names, str) else names)
