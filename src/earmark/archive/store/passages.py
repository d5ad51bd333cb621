"""The stored passages, as searches read them."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.archive.store import concordances, growing, index, records, shards
from earmark.archive.store.database import Database
from earmark.core.errors import ChangedError
from earmark.search.concordance import Concordance
from earmark.search.passages import Part
from earmark.text.excerpt import Excerpt


@dataclass(frozen=True)
class StoredPassages:
    database: Database

    def reading(self) -> AbstractContextManager[object]:
        return self.database.reading()

    def state(self) -> object:
        with self.database.reading() as connection:
            # Revisions are never used twice.
            return connection.execute("SELECT count(*), max(revision) FROM passages").fetchone()

    def revisions(self) -> dict[int, int]:
        with self.database.reading() as connection:
            index.check_model(connection)
            return dict(connection.execute("SELECT recording, revision FROM passages"))

    def part(self, recording: int) -> Part:
        with self.database.reading() as connection:
            ids = np.array(index.ids_of(connection, recording))
            return Part(ids, *index.arrays(connection, recording))

    def concordances(self, recordings: Collection[int] | None) -> Iterator[tuple[int, Concordance]]:
        with self.database.reading() as connection:
            return concordances.read(connection, recordings)

    def holding(self, terms: Collection[str], limit: int) -> NDArray[np.int64]:
        with self.database.reading() as connection:
            return shards.holding(connection, terms, limit)

    def speakers(self) -> list[str]:
        with self.database.reading() as connection:
            # Hops along the index from name to name, where DISTINCT would read all of it.
            rows = connection.execute(
                "WITH RECURSIVE hops (name) AS (SELECT '' UNION ALL "
                "SELECT (SELECT min(speaker) FROM segments WHERE speaker != '' AND speaker > name) "
                "FROM hops WHERE name IS NOT NULL) SELECT name FROM hops WHERE name != ''"
            )
            return [name for (name,) in rows]

    def spoken_by(self, speakers: Collection[str]) -> set[int]:
        with self.database.reading() as connection:
            query = "SELECT DISTINCT recording FROM segments WHERE speaker != '' AND speaker = ?"
            return {id for speaker in speakers for (id,) in connection.execute(query, [speaker])}

    def excerpt(self, recording: int, revision: int, first: int, last: int) -> Excerpt:
        with self.database.reading() as connection:
            now = index.revision(connection, recording)
            if now != revision and not growing.is_extension(connection, recording, revision, now):
                raise ChangedError(f"Recording {recording} has just been changed. Try again.")
            return records.excerpt(connection, records.by_id(connection, recording), first, last)
