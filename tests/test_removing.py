import itertools
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock
from helpers import silence, srt, write, write_audio

from earmark import Archive, EarmarkError
from earmark.archive import uploads
from earmark.archive.store import database, index

pytestmark = pytest.mark.models

SECRETS = [b"yxwvut", b"ponmlk", b"nformant", b"RIFF"]


def traces(folder):
    """The secrets in the names and bytes of a folder's files."""
    paths = list(folder.rglob("*"))
    held = b" ".join(os.fsencode(p.name) + (p.read_bytes() if p.is_file() else b"") for p in paths)
    return [secret for secret in SECRETS if secret in held]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Recording 1 is a secret upload, as a server leaves it when it is killed."""
    top = tmp_path_factory.mktemp("removing")
    with Archive(top / "archive") as archive:
        folder = uploads.new_folder(archive.folder)
        audio = write_audio(folder / "informant.wav", silence(3))
        said = srt(folder / "informant.srt", (0, 2, "Zyxwvut has no drinking water in Beira."))
        write(folder / ".job.json", '{"files": ["informant.wav"]}')
        other = write(top / "ferry.txt", "The ferry leaves at noon.")
        archive.add([said, other], speakers=False, language="en")
        archive.correct(1, 0, "Mr Zyxwvut has no drinking water in Beira.", speaker="Qponmlk")
        archive.judge(archive.incidents(within=1)[0], "confirmed")
        archive.names()
        with archive._database.writing() as connection:
            row = "of the file while it grew", b"key", os.fsencode(audio), '["Zyxwvut"]'
            connection.execute("INSERT INTO unfinished VALUES (?, ?, ?, ?)", row)
    write(top / "archive/.scratch/tmp1/informant.wav", "RIFF")
    assert traces(top / "archive") == SECRETS
    return top / "archive"


@pytest.fixture
def secret(prepared, tmp_path):
    with Archive(shutil.copytree(prepared, tmp_path / "copy")) as archive:
        yield archive


def is_killed_in_remove(folder, step):
    """A step is an SQL statement, some of SQLite's work within one, or a change to a file."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 9
    try:
        archive, steps = Archive(folder), itertools.count()

        def count(*_):
            if next(steps) == step:
                os._exit(9)

        connection = archive._database._connection
        # Half-done work then reaches the disk.
        connection.execute("PRAGMA cache_size = 1")
        connection.set_trace_callback(lambda sql: sql.startswith("--") or count())
        connection.set_progress_handler(count, 400)
        sys.addaudithook(lambda event, _: event in ("os.remove", "os.rmdir") and count())
        archive.remove(1)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_leaves_nothing_after_the_next_open(prepared, tmp_path):
    untouched = []
    for step in itertools.count():
        folder = shutil.copytree(prepared, tmp_path / "copy")
        is_killed = is_killed_in_remove(folder, step)
        with closing(
            sqlite3.connect(shutil.copytree(folder, tmp_path / "look") / "earmark.sqlite")
        ) as raw:
            query = "SELECT (SELECT count(*) FROM recordings), (SELECT count(*) FROM removals)"
            has_begun = raw.execute(query).fetchone() != (2, 0)
        with Archive(folder) as archive:
            if has_begun:
                assert [r.name for r in archive.recordings()] == ["ferry.txt"], step
                assert traces(folder) == [], step
            else:
                assert archive.audio(1) and "Zyxwvut" in archive.transcript(1).text
                untouched.append(step)
        if not is_killed:
            break
        shutil.rmtree(folder), shutil.rmtree(tmp_path / "look")
    # Only until its first, small write has it not begun.
    assert untouched == list(range(len(untouched))) and len(untouched) < 15 < step / 2


def test_old_copies_of_moved_rows_go_too(secret):
    """SQLite leaves them in the unused middle of a page, where this test puts one."""
    path = secret.folder / database.FILE_NAME
    with closing(sqlite3.connect(path)) as raw:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = raw.execute(query, ["name_list"]).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size + size // 2)
        file.write(b"Zyxwvut")
    secret.remove(1)
    assert traces(secret.folder) == []


@pytest.mark.parametrize("is_corrected", [False, True])
def test_terms_go_although_they_would_now_be_computed_otherwise(secret, monkeypatch, is_corrected):
    terms = index.index_terms
    monkeypatch.setattr(index, "index_terms", lambda text: terms(text.replace("Zyx", "")))
    if is_corrected:
        secret.correct(1, 0, "Nothing to report.")
    secret.remove(1)
    assert traces(secret.folder) == []
    assert secret.search('"ferry leaves"')


def test_an_upload_that_is_held_open_is_emptied_and_deleted_later(secret, monkeypatch):
    def refused(path, missing_ok=False):
        raise PermissionError

    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", refused)
        secret.remove(1)
        assert traces(secret.folder) == [b"nformant"] and not secret.finish_removals()
    Archive(secret.folder).close()
    assert traces(secret.folder) == []


def test_a_running_servers_scratch_stays(secret):
    arriving = write(secret.folder / uploads.SCRATCH / "part", "")
    with FileLock(secret.folder / uploads.SERVING):
        secret.remove(1)
        assert arriving.exists()


def test_what_would_be_lost(secret):
    assert str(secret.losses(1)) == "2 corrections, 1 verdict and the only copy of its audio"
    secret.name_speakers(1, {"Qponmlk": "Ana"})
    assert secret.losses(1).speaker_names == 1 and not secret.losses(2)


def test_what_fits_several_recordings_is_refused(secret):
    secret.update(1, name="2.txt")
    with pytest.raises(EarmarkError, match=r"id:1 \(.*/2.txt\), id:2 \(.*/ferry.txt\)"):
        secret.remove("2")
    assert [secret.recording(which).id for which in (2, "id:2", "2.txt", "1")] == [2, 2, 1, 1]
    secret.update(1, name="ferry")
    with pytest.raises(EarmarkError, match="Several"):
        secret.remove("ferry")
    assert len(secret.recordings()) == 2


def test_several_recordings_are_erased_in_one_pass(secret):
    statements = []
    secret._database._connection.set_trace_callback(statements.append)
    assert [recording.id for recording in secret.remove_all([1, "ferry", 2])] == [1, 2]
    assert [sum(word in own for own in statements) for word in ("VACUUM", "'optimize'")] == [1, 1]
    assert secret.recordings() == [] and traces(secret.folder) == []


def test_a_full_disk_is_reported_until_the_erasing_is_done(secret, monkeypatch, caplog):
    def overflow(self):
        with self.writing() as connection:
            connection.execute("PRAGMA max_page_count = 1")
            connection.execute("INSERT INTO settings VALUES ('', zeroblob(10000000))")

    with monkeypatch.context() as full:
        full.setattr(database.Database, "compact", overflow)
        with pytest.raises(EarmarkError, match=r"Not yet wholly erased: id:1.*Make room"):
            secret.remove(1)
        with Archive(secret.folder) as reopened:
            assert len(reopened.recordings()) == 1 and "Not yet wholly" in caplog.text
    caplog.clear()
    Archive(secret.folder).close()
    assert traces(secret.folder) == [] and not caplog.text


def test_a_reader_that_never_lets_go_leaves_the_recording_whole(secret):
    secret._database._connection.execute("PRAGMA busy_timeout = 10")
    with Archive(secret.folder) as other, other._database.reading():
        other.recordings()
        with pytest.raises(EarmarkError, match="Another program is using it"):
            secret.remove(1)
    assert secret.audio(1) and secret.remove(1) and traces(secret.folder) == []
