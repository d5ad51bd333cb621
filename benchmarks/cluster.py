"""Add files through a cluster on this computer, and see how many workers one client can feed."""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from distributed import Client
from transcribe import clips_in, length

import earmark
from earmark.audio.clips import write_clip

LOCAL = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def cluster(count, folder):
    """Its address, and the processes in each role. A worker has one thread."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
    with ExitStack() as stack:

        def start(*arguments):
            line = [sys.executable, "-m", "dask", *arguments, *LOCAL]
            process = stack.enter_context(psutil.Popen(line, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        own = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
        roles = {
            "client": [psutil.Process()],
            "scheduler": [start("scheduler", "--host", address)],
            "workers": [start("worker", address, *own) for _ in range(count)],
        }
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(count)
            client.run(add_alone, folder / "warm-up.wav", folder)
        yield address, roles


def add_alone(path, folder, scheduler=None):
    with earmark.Archive(tempfile.mkdtemp(dir=folder)) as archive:
        archive.add(path, scheduler=scheduler)


def used(roles):
    return {role: sum(sum(p.cpu_times()[:2]) for p in own) for role, own in roles.items()}


def measure(batches, address, roles, folder):
    """The transcripts, the seconds that they took, and each role's CPU time."""
    with earmark.Archive(tempfile.mkdtemp(dir=folder)) as archive:
        before, began = used(roles), time.perf_counter()
        added = [archive.add(paths, scheduler=address) for paths in batches]
        seconds, after = time.perf_counter() - began, used(roles)
        transcripts = [archive.transcript(own) for report in added for own in report.recordings]
    return transcripts, seconds, {role: after[role] - before[role] for role in roles}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with a manifest.jsonl")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--shortest", type=int, metavar="N", help="only the N shortest files")
    parser.add_argument(
        "--ways",
        nargs="+",
        choices=["together", "singly", "local"],
        default=["together"],
        help="one `add` of all files, one for each file (which goes in pieces), or no cluster",
    )
    options = parser.parse_args()
    paths = sorted((clip.audio for clip in clips_in(options.folder)), key=length)
    paths = paths[: options.shortest]
    hours, first = sum(map(length, paths)) / 3600, None
    print(f"{len(paths)} files, {60 * hours:.1f} minutes, {options.workers} workers of one thread")
    with tempfile.TemporaryDirectory() as scratch:
        # Loading is not timed.
        write_clip(paths[0], 0, 10, warm_up := Path(scratch, "warm-up.wav"))
        with cluster(options.workers, Path(scratch)) as (scheduler, roles):
            for way in options.ways:
                address = None if way == "local" else scheduler
                add_alone(warm_up, scratch, address)
                batches = paths if way == "singly" else [paths]
                transcripts, seconds, cpu = measure(batches, address, roles, scratch)
                first = first or transcripts
                print(f"{way}: {3600 * hours / seconds:.1f}x real time")
                print(f"  same transcripts as {options.ways[0]}: {transcripts == first}")
                for role, own in cpu.items():
                    share = own / sum(cpu.values())
                    print(f"  {role:10}{own / hours:7.1f} core-s per hour of audio {share:7.1%}")
                if address:
                    most = cpu["workers"] / max(cpu["client"], cpu["scheduler"])
                    print(f"  client or scheduler fills a core at {most:.0f} workers", flush=True)


if __name__ == "__main__":
    main()
