"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from distributed import Client
from serving import until

import earmark
from earmark import EarmarkError
from earmark.pipeline import cluster as clustering
from earmark.pipeline.tasks import Task

pytestmark = pytest.mark.models


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    address = f"tcp://127.0.0.1:{free_port()}"
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    # The workers are processes of their own, so this stops only the client from doing their work.
    monkeypatch.setattr(Task, "perform", None)
    with ExitStack() as stack:

        def start(*arguments, **variables):
            line = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen(line, cwd=tmp_path, env=os.environ | variables)
            )
            stack.callback(process.kill)
            return process

        def worker(name, **variables):
            options = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--name", name]
            return start("worker", address, *options, **variables)

        scheduler = start("scheduler", "--host", address)
        yield SimpleNamespace(address=address, scheduler=scheduler, worker=worker)


def test_a_worker_dies_midway(cluster, archive, long_talk):
    path, unbroken = long_talk
    doomed, _ = cluster.worker("doomed"), cluster.worker("lasting")
    with Client(cluster.address, set_as_default=False) as client, ThreadPoolExecutor() as thread:
        client.wait_for_workers(2)
        workers = client.scheduler_info()["workers"]
        (address,) = [address for address in workers if workers[address]["name"] == "doomed"]
        adding = thread.submit(archive.add, path, names=["Okafor"], scheduler=cluster.address)
        until(lambda: adding.done() or (archive.unfinished() and client.processing()[address]))
        doomed.kill()
        assert not adding.done(), adding.result()
        (recording,) = adding.result().recordings
    assert archive.transcript(recording) == unbroken


def test_a_worker_with_other_models_and_a_scheduler_that_dies(
    cluster, archive, monkeypatch, caplog
):
    monkeypatch.setattr(clustering, "SECONDS_TO_CONNECT", 1)
    cluster.worker("odd", EARMARK_WHISPER_MODEL="openai/whisper-small")
    with Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(1)
    with pytest.raises(EarmarkError, match=r"differs .* EARMARK_WHISPER_MODEL"):
        archive.add(earmark.SAMPLE, scheduler=cluster.address)
    submit = clustering.Cluster.submit

    def fatal(self, task):
        cluster.scheduler.kill()
        return submit(self, task)

    monkeypatch.setattr(clustering.Cluster, "submit", fatal)
    with pytest.raises(EarmarkError, match="stopped working"):
        archive.add(earmark.SAMPLE, scheduler=cluster.address)
    with pytest.raises(EarmarkError, match="Cannot reach"):
        archive.add(earmark.SAMPLE, scheduler=cluster.address)
    assert archive.recordings() == []
