"""Opening the database, and bringing its format up to date."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from earmark.archive import index
from earmark.core.errors import ArchiveError, StorageError

FILE_NAME = "earmark.sqlite"
APPLICATION_ID = 0x4561724D  # "EarM"
WAIT_SECONDS = 120

Writing = Callable[[], AbstractContextManager[sqlite3.Connection]]

# Step n turns format n into n + 1. Released steps never change: add one instead. Functions know
# only today's tables, so they run after the SQL of every step.
MIGRATIONS: list[list[str | Callable[[sqlite3.Connection], None]]] = [
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE recordings (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            source TEXT NOT NULL,
            date TEXT,
            duration REAL,
            language TEXT,
            audio BLOB,
            not_understood REAL NOT NULL)""",
        """CREATE TABLE files (
            sha256 TEXT PRIMARY KEY,
            recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
            is_audio INTEGER NOT NULL,
            stamp TEXT NOT NULL)""",
        "CREATE INDEX files_by_recording ON files (recording)",
        """CREATE TABLE segments (
            recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
            number INTEGER NOT NULL,
            first_word INTEGER NOT NULL,
            text TEXT NOT NULL,
            start REAL,
            end REAL,
            language TEXT,
            speaker TEXT,
            translation TEXT,
            words TEXT NOT NULL,
            PRIMARY KEY (recording, number))""",
        "CREATE INDEX segments_by_word ON segments (recording, first_word)",
        # A row for each recording. Its passages have the ids from `first_passage` on.
        """CREATE TABLE passages (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
            first_passage INTEGER NOT NULL,
            ranges BLOB NOT NULL,
            vectors BLOB NOT NULL)""",
        """CREATE VIRTUAL TABLE passage_words USING fts5 (
            terms, content = '', detail = none, columnsize = 0, tokenize = 'porter ascii')""",
    ],
    [
        index.rebuild_terms,
        "CREATE TABLE name_list (key TEXT NOT NULL, written TEXT NOT NULL, sound TEXT NOT NULL)",
        "CREATE INDEX name_list_by_key ON name_list (key)",
        """CREATE TABLE tagged (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
            model TEXT NOT NULL)""",
        """CREATE TABLE mentions (
            recording INTEGER NOT NULL REFERENCES tagged ON DELETE CASCADE,
            name TEXT NOT NULL,
            kind TEXT NOT NULL,
            count INTEGER NOT NULL)""",
        "CREATE INDEX mentions_by_recording ON mentions (recording)",
    ],
    [
        """CREATE TABLE regions (
            recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
            name TEXT NOT NULL)""",
        "CREATE INDEX regions_by_recording ON regions (recording)",
        """CREATE TABLE surveyed (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
            settings TEXT NOT NULL)""",
        """CREATE TABLE frames (
            recording INTEGER NOT NULL REFERENCES surveyed ON DELETE CASCADE,
            type TEXT NOT NULL,
            place TEXT,
            latitude REAL,
            longitude REAL,
            confidence REAL NOT NULL,
            evidence TEXT NOT NULL,
            start REAL,
            end REAL,
            located_as TEXT,
            speaker TEXT)""",
        "CREATE INDEX frames_by_recording ON frames (recording)",
        """CREATE TABLE voices (
            recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
            speaker TEXT NOT NULL,
            vector BLOB NOT NULL)""",
        "CREATE INDEX voices_by_recording ON voices (recording)",
        "CREATE INDEX segments_by_speaker ON segments (speaker) WHERE speaker != ''",
    ],
    [
        "ALTER TABLE segments ADD original TEXT",
        # A correction adds and drops passages, so each recording lists their ids.
        """CREATE TABLE listed_passages (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
            revision INTEGER NOT NULL UNIQUE,
            ids TEXT NOT NULL,
            ranges BLOB NOT NULL,
            vectors BLOB NOT NULL)""",
        """INSERT INTO listed_passages SELECT recording, -recording, (
            WITH RECURSIVE counted(n) AS (
                SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n + 1 < length(ranges) / 8)
            SELECT json_group_array(first_passage + n) FROM counted WHERE length(ranges)
        ), ranges, vectors FROM passages""",
        "DROP TABLE passages",
        "ALTER TABLE listed_passages RENAME TO passages",
        """CREATE TABLE verdicts (
            recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
            type TEXT NOT NULL,
            place TEXT,
            latitude REAL,
            longitude REAL,
            confidence REAL NOT NULL,
            evidence TEXT NOT NULL,
            start REAL,
            end REAL,
            located_as TEXT,
            speaker TEXT,
            verdict TEXT NOT NULL)""",
        "CREATE INDEX verdicts_by_recording ON verdicts (recording)",
        """CREATE TABLE unfinished (
            sha256 TEXT NOT NULL,
            key BLOB PRIMARY KEY,
            path BLOB NOT NULL,
            outcome TEXT NOT NULL)""",
    ],
]


def connect(folder: Path, create: bool) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not create and not path.exists():
        raise ArchiveError(f"There is no archive in {folder}. `earmark add` starts one.")
    with explained(folder):
        # Transcripts can expose sources, so they are for this user's eyes alone.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        database = sqlite3.connect(
            path, WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            database.execute("PRAGMA temp_store = MEMORY")
            _migrate(database, folder)
        except BaseException:
            database.close()
            raise
    return database


def _migrate(database: sqlite3.Connection, folder: Path) -> None:
    def version() -> int:
        found, owner, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise ArchiveError(f"{folder / FILE_NAME} is not Earmark's. Choose another folder.")
        if found > len(MIGRATIONS):
            raise ArchiveError(
                f"{folder} has format {found}, from a newer Earmark. Upgrade this one."
            )
        return int(found)

    if version() == len(MIGRATIONS):
        return
    with transaction(database):
        # Another process may have got here first, so look again now that we hold the lock.
        statements = [statement for step in MIGRATIONS[version() :] for statement in step]
        for statement in sorted(statements, key=callable):
            if callable(statement):
                statement(database)
            else:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextmanager
def transaction(database: sqlite3.Connection, write: bool = True) -> Iterator[None]:
    """All of the block's changes or none; for readers, one consistent view."""
    database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with database:
        yield


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError as error:
        raise ArchiveError(f"Cannot use the archive in {folder}: {error}") from error
    except (sqlite3.DatabaseError, FileExistsError, NotADirectoryError, PermissionError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StorageError(
            f"Cannot use the archive in {folder}: {cause}. "
            "Check that it is an archive's folder, that you may write there and that there is room."
        ) from error
