"""What only an archive of hundreds of hours does, brought on here by low limits."""

import pytest
from helpers import write

from earmark import Archive
from earmark.archive.store import database, index, shards


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Its index has three shards."""
    monkeypatch.setattr(shards, "PASSAGES", 2)
    names = "Abara", "Zyxwvut", "Castro", "Dlamini", "Eze"
    with Archive(tmp_path / "archive") as archive:
        for name in names:
            archive.add(write(tmp_path / f"{name[0]}.txt", f"{name} took the ferry."))
        yield archive


def pieces(archive):
    """The stored blocks of each shard."""
    with archive._database.reading() as connection:
        query = "SELECT name FROM sqlite_master WHERE name GLOB 'passage_words*_data'"
        tables = connection.execute(query).fetchall()
        return [connection.execute(f"SELECT * FROM {own}").fetchall() for (own,) in tables]


def holding(archive, term):
    with archive._database.reading() as connection:
        return len(shards.holding(connection, [term], -1))


@pytest.mark.models
def test_removing_rewrites_only_what_held_the_recording(large):
    large.correct(2, 0, "Qponmlk took the ferry.")
    path, before = large.folder / database.FILE_NAME, pieces(large)
    assert len(before) == 3 and holding(large, "ferry") == 5
    assert b"yxwvut" in path.read_bytes() and b"ponmlk" in path.read_bytes()
    large.remove(2)
    assert [a == b for a, b in zip(before, pieces(large), strict=True)] == [False, True, False]
    assert b"yxwvut" not in path.read_bytes() and b"ponmlk" not in path.read_bytes()
    assert holding(large, "ferry") == 4
    assert [large.search(name)[0].recording.id for name in ("Abara", "Castro", "Eze")] == [1, 3, 5]


@pytest.mark.models
def test_an_old_index_is_split_when_it_is_rebuilt(large, monkeypatch):
    monkeypatch.setattr(shards, "PASSAGES", 100)
    with Archive(large.folder.with_name("old")) as old:
        old.add(sorted(large.folder.parent.glob("*.txt")))
        monkeypatch.setattr(shards, "PASSAGES", 2)
        with old._database.writing() as connection:
            index.rebuild_terms(connection)
        assert len(pieces(old)) == 3 and holding(old, "ferry") == 5
        old.remove("Z.txt")
        assert (holding(old, "ferry"), holding(old, "zyxwvut")) == (4, 0)
