"""Adding files: getting the transcript of each new recording, and storing it whole."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from earmark.archive import indexing, joining, originals
from earmark.archive.addition import Added, Addition
from earmark.archive.originals import Original
from earmark.archive.sifting import Media, Sieve, Text
from earmark.archive.store import files, index, records, speakers, unfinished, unreported
from earmark.archive.store.unfinished import Unfinished
from earmark.audio.decode import damage_at_end
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.journal import digest
from earmark.core.transcript import Recording
from earmark.models.store import precision
from earmark.pipeline.dates import recording_moment
from earmark.pipeline.discovery import is_pack
from earmark.pipeline.stages import Input, Result, process
from earmark.pipeline.tasks import fingerprint
from earmark.places.gazetteer import as_regions


class Ingest:
    def __init__(self, addition: Addition) -> None:
        self._addition = addition
        self._database, self._options = addition.database, addition.options

    def run(self, paths: Iterable[Path]) -> Added:
        paths = list(paths)
        for pack in filter(is_pack, paths):
            self._unpack(pack)
        others = (path for path in paths if not is_pack(path))
        self._process(Sieve(self._addition).sifted(others, lambda *parts: self._process([parts])))
        return self._addition.report

    def _unpack(self, pack: Path) -> None:
        from earmark.archive.packs.reading import Unpacking

        try:
            for own, is_new in Unpacking(self._database, pack).run():
                if is_new:
                    self._addition.report.recordings.append(own)
                    progress.log.info("Added %s as recording %d.", own.name, own.id)
                else:
                    self._addition.skip(pack, f"its {own.name} is already recording {own.id}")
        except InputError as error:
            self._addition.fail(pack, str(error))

    def _process(self, waiting: Sequence[tuple[Media | None, Text | None]]) -> None:
        @cache
        def languages(source: str) -> dict[str, float]:
            with self._database.reading() as connection:
                return records.language_shares(connection, source)

        def as_input(media: Media | None, text: Text | None) -> Input:
            typed = text.transcript if text else None
            if not media:
                return Input(None, typed)
            return Input(
                media.file.path,
                typed,
                journal=Unfinished(self._database, media.file, self._settings),
                must_match=bool(text and text.must_match),
                languages=languages(self._addition.name_and_source(media.file.path)[1]),
            )

        inputs = [as_input(*parts) for parts in waiting]
        for (result, entries), (media, text) in zip(self._results(inputs), waiting, strict=True):
            if media and result.error:
                self._addition.fail(media.file.path, str(result.error))
                with self._database.writing() as connection:
                    unfinished.forget(connection, [media.file.path])
            else:
                if media and text and result.stray and not text.must_match:
                    own = text.origin
                    self._addition.warn_apart(
                        own.path if isinstance(own, Original) else own.name, media.file.path.name
                    )
                self._store(result, media, None if result.stray else text, entries)
            if result.stray and text and isinstance(text.origin, Original):
                self._store(Result(result.stray), None, text)

    def _results(self, inputs: Sequence[Input]) -> Iterator[tuple[Result, index.Entries | None]]:
        """With the entries for the index, where a cluster's worker has made those too."""
        if self._options.scheduler is None or sum(own.needs_recognition for own in inputs) < 2:
            return ((result, None) for result in process(inputs, self._options))
        from earmark.pipeline.many_files import on_cluster

        return on_cluster(inputs, self._options, indexing.prepare)

    @cached_property
    def _settings(self) -> bytes:
        models = fingerprint(), precision(is_speech=True)
        return digest(ascii((*models, self._options.names, self._options.regions)).encode())[:8]

    def _store(
        self,
        result: Result,
        media: Media | None,
        text: Text | None,
        entries: index.Entries | None = None,
    ) -> None:
        transcript = result.transcript
        origin = text.origin if text else None
        own = [part for part in (media and media.file, origin) if isinstance(part, Original)]
        path = own[0].path
        name, source = self._addition.name_and_source(path)
        is_unread = media and text and text.is_aligned and not self._options.speakers
        details = {
            "date": self._addition.date or recording_moment(name, media.tags if media else {}),
            "duration": transcript.duration or (media and media.seconds) or transcript.end,
            "damage": damage_at_end(path) if is_unread else result.damage,
            "chosen_language": self._options.chosen_language,
        }

        def is_unchanged() -> bool:
            return not media or originals.holds(path, media.file.sha256, media.file.stamp)

        if media and isinstance(origin, Recording) and is_unchanged():
            try:
                self._addition.report.updated += joining.give_audio(
                    self._database, origin, media.file, result, details
                )
            except InputError as error:
                self._addition.fail(path, str(error))
                with self._database.writing() as connection:
                    return unfinished.forget(connection, [path])
            return self._addition.skip(path, f"it is now the audio of recording {origin.id}")
        entries = entries or indexing.prepare(transcript)
        if not is_unchanged():
            reason = f"{path} changed while it was read. Add it when it is whole."
            return self._addition.fail(path, reason)
        with self._database.writing() as connection:
            # Another process may have added it in the meantime.
            if owner := next(filter(None, (files.owner(connection, file) for file in own)), None):
                unfinished.forget(connection)
                return self._addition.skip(path, f"it is already recording {owner.id}")
            id = records.insert(connection, transcript, name=name, source=source, **details)
            records.set_regions(connection, id, as_regions(self._options.regions))
            if self._addition.is_watched:
                unreported.note(connection, id, path, None)
            earlier = files.having_audio_at(connection, path)
            for file in own:
                files.remember(connection, id, file, is_audio=bool(media and file is media.file))
            index.write(connection, id, entries)
            speakers.set_voices(connection, id, result.voices)
            records.note_models(connection, id, result.made_by)
            unfinished.forget(connection, [path])
            recording = records.by_id(connection, id)
        self._addition.report.recordings.append(recording)
        progress.log.info("Added %s as recording %d.", name, id)
        for other in earlier:
            progress.log.info("Recording %d had this file's name, and has lost its audio.", other)
