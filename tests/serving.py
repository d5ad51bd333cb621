"""A real server on a free port, in this process so that it shares the loaded models."""

import socket
import threading
import time

import httpx2
import uvicorn

from earmark.server.app import application
from earmark.server.guard import Access

TOKEN = "open-sesame"


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return result


def client(address, token=TOKEN):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=address, headers=headers, timeout=120, trust_env=False)


def upload(http, *paths, **options):
    files = [("files", (path.name, path.read_bytes())) for path in paths]
    return http.post("/api/jobs", files=files, data=options).raise_for_status().json()["id"]


def finished(http, job):
    def ended():
        state = http.get(f"/api/jobs/{job}").json()
        return state["state"] in ("done", "failed") and state

    return until(ended)


class Served:
    def __init__(self, archive):
        listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.access = Access(TOKEN)
        config = uvicorn.Config(
            application(archive, self.access), log_level="error", timeout_graceful_shutdown=1
        )
        self._server, self.http = uvicorn.Server(config), client(self.address)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])

    def __enter__(self):
        self._thread.start()
        until(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self.http.close()
        self._server.should_exit = True
        self._thread.join()
