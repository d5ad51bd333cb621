"""A stored recording's chapters, from its words and the vectors that search keeps."""

from earmark.archive.store import index, records
from earmark.archive.store.database import Database
from earmark.core.transcript import Recording
from earmark.questions.overview import Chapter, overview


def chapters_of(
    database: Database, recording: Recording, count: int | None = None
) -> list[Chapter]:
    with database.reading() as connection:
        whole = records.excerpt(connection, records.by_id(connection, recording.id))
        passages, vectors = index.arrays(connection, recording.id)
    return overview(whole, passages, vectors, count)
