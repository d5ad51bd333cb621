"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import logging
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client
from helpers import between, write, write_audio
from serving import until

import earmark
from earmark import EarmarkError
from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.pipeline import cluster as clustering
from earmark.pipeline import groups
from earmark.pipeline.tasks import Task

pytestmark = pytest.mark.models


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(folder):
    address = f"tcp://127.0.0.1:{free_port()}"
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments, **variables):
            line = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen(line, cwd=folder, env=os.environ | variables)
            )
            stack.callback(process.kill)
            return process

        def worker(name, **variables):
            """Its process and its address, once it has joined."""
            options = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--name", name]
            options += ["--memory-limit", "0", "--local-directory", str(folder)]
            process = start("worker", address, *options, **variables)

            def joined():
                workers = client.scheduler_info()["workers"].items()
                return [own for own, details in workers if details["name"] == name]

            return process, until(joined)[0]

        scheduler = start("scheduler", "--host", address)
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        yield SimpleNamespace(
            address=address, folder=folder, client=client, scheduler=scheduler, worker=worker
        )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.worker("lasting")
        yield cluster


@pytest.fixture
def clips(tmp_path, monkeypatch, samples):
    """Each is a group. The workers are in another folder, so they cannot open these paths."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(groups, "LONG_SECONDS", 1)
    return [write_audio(Path(f"in/{n}.wav"), between(samples, n, n + 5)) for n in (0, 10)]


def test_workers_do_all_but_the_storing_with_the_same_results(
    cluster, clips, tmp_path, monkeypatch, caplog
):
    clips[1].write_bytes(clips[1].read_bytes()[:-20_000])
    write(Path("in/10.txt"), "These words are about quite another matter, and nobody says them.")
    # Its header is good, so it fails only where it is decoded.
    Path("in/5.wav").write_bytes(clips[0].read_bytes()[:78])
    caplog.set_level(logging.INFO, "earmark")

    def added(name, **options):
        shown = []

        @contextmanager
        def display(label, total):
            shown.append((label, amounts := []))
            yield amounts.append

        caplog.clear()
        with earmark.Archive(tmp_path / name) as archive:
            with progress.shown_by(display):
                report = archive.add("in", **options)
            said = sorted(r.getMessage() for r in caplog.records if r.name == "earmark")
            with archive._database.reading() as database:
                tables = [
                    [*map(tuple, database.execute(f"SELECT * FROM {table}"))]
                    for table in ("passages", "voices", "made_by", "unfinished")
                ]
            stored = [(own, archive.transcript(own)) for own in report.recordings]
        seconds = sum(sum(amounts) for label, amounts in shown if label == "Transcribing")
        return (stored, tables, report.failed, said), seconds, [label for label, _ in shown]

    local, seconds, labels = added("local")
    expected = [("0.wav", False), ("10.wav", True), ("10.txt", False)]
    assert [(own.name, bool(own.damage)) for own, _ in local[0]] == expected
    assert [path.name for path, _ in local[2]] == ["5.wav"] and labels.count("Indexing") == 3
    monkeypatch.setattr(Audio, "blocks", None)
    shared, shared_seconds, labels = added("shared", scheduler=cluster.address)
    assert shared == local and shared_seconds >= seconds > 9
    # Only the transcript that turned out to be of something else.
    assert labels.count("Indexing") == 1
    assert not list(cluster.folder.rglob("*.wav"))


def test_whole_files_carry_on_where_they_were_stopped(cluster, clips, archive):
    def stop_once_something_is_kept(amount):
        if archive.unfinished():
            raise KeyboardInterrupt

    with (
        pytest.raises(KeyboardInterrupt),
        progress.shown_by(lambda *_: nullcontext(stop_once_something_is_kept)),
    ):
        archive.add(clips, scheduler=cluster.address)
    # A word that nobody says shows that the kept outcome is used.
    with archive._database.writing() as database:
        database.execute("UPDATE unfinished SET outcome = replace(outcome, 'river', 'rover')")
    first, _ = archive.add(clips, scheduler=cluster.address).recordings
    assert "rover" in archive.transcript(first).text and archive.unfinished() == []


def test_a_worker_dies_midway(cluster, archive, long_talk, monkeypatch):
    path, unbroken = long_talk
    # The workers are processes of their own, so this stops only the client from doing their work.
    monkeypatch.setattr(Task, "perform", None)
    (doomed, address), client = cluster.worker("doomed"), cluster.client
    with ThreadPoolExecutor() as thread:
        adding = thread.submit(archive.add, path, names=["Okafor"], scheduler=cluster.address)
        until(lambda: adding.done() or (archive.unfinished() and client.processing()[address]))
        doomed.kill()
        assert not adding.done(), adding.result()
        (recording,) = adding.result().recordings
    assert archive.transcript(recording) == unbroken


def test_workers_that_differ_and_a_scheduler_that_dies(archive, clips, monkeypatch, tmp_path):
    monkeypatch.setattr(clustering, "SECONDS_TO_CONNECT", 1)
    with started(tmp_path) as cluster:
        cluster.worker("odd", EARMARK_WHISPER_MODEL="openai/whisper-small")
        for paths in (clips, clips[0]):
            with pytest.raises(EarmarkError, match=r"differs .* EARMARK_WHISPER_MODEL"):
                archive.add(paths, scheduler=cluster.address)
        with monkeypatch.context() as patch:
            patch.setattr(clustering, "__version__", "9.0")
            with pytest.raises(EarmarkError, match=r"127.0.0.1.* has Earmark 0.*Install 9.0"):
                archive.add(clips, scheduler=cluster.address)
        start = clustering.Cluster.start

        def fatal(*arguments):
            cluster.client.close()
            cluster.scheduler.kill()
            return start(*arguments)

        monkeypatch.setattr(clustering.Cluster, "start", fatal)
        with pytest.raises(EarmarkError, match="stopped working"):
            archive.add(clips, scheduler=cluster.address)
        with pytest.raises(EarmarkError, match="Cannot reach"):
            archive.add(clips, scheduler=cluster.address)
    assert archive.recordings() == []
