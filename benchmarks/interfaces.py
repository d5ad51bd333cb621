"""Each feature through Python, the command line and HTTP, each with an archive of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

import earmark

EARMARK = [sys.executable, "-m", "earmark"]


class Python:
    def __init__(self, folder):
        self.archive, self.out = earmark.Archive(folder), folder

    def transcribe(self, audio):
        earmark.transcribe(audio)

    def speakers(self, audio):
        earmark.transcribe(audio, speakers=True)

    def translate(self, audio):
        earmark.transcribe(audio, translate=True)

    def add(self, file):
        assert self.archive.add(file).recordings

    def search(self, query):
        self.archive.search(query)

    def ask(self, question):
        self.archive.ask(question)

    def hear(self, audio):
        self.archive.ask(self.archive.hear(audio))

    def names(self, id):
        self.archive.names(within=id)

    def incidents(self, id):
        self.archive.incidents(within=id)

    def clean(self, id):
        earmark.render(earmark.clean(self.archive.transcript(id)).transcript)

    def export(self, id):
        earmark.write_transcript(self.archive.transcript(id), self.out / "a.docx")

    def correct(self, id):
        self.archive.correct(id, 0, "These words were corrected.")


class Command:
    correct = None

    def __init__(self, folder):
        self.out = folder

    def run(self, *arguments):
        subprocess.run([*EARMARK, *map(str, arguments)], check=True, capture_output=True)

    def in_archive(self, *arguments):
        self.run(*arguments, "--archive", self.out)

    def transcribe(self, audio):
        self.run("transcribe", audio)

    def speakers(self, audio):
        self.run("transcribe", audio, "--speakers")

    def translate(self, audio):
        self.run("transcribe", audio, "--translate")

    def add(self, file):
        self.in_archive("add", file)

    def search(self, query):
        self.in_archive("search", query)

    def ask(self, question):
        self.in_archive("ask", question)

    def hear(self, audio):
        self.in_archive("ask", "--audio", audio)

    def names(self, id):
        self.in_archive("names", "--within", id)

    def incidents(self, id):
        self.in_archive("incidents", "--within", id)

    def clean(self, id):
        self.in_archive("export", id, "--clean")

    def export(self, id):
        self.in_archive("export", id, "-o", self.out / "a.docx")


class Http:
    def __init__(self, link, pid):
        self.link, self.pid = link, pid
        address, token = link.split("/?token=")
        self.client = httpx2.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            timeout=None,
            trust_env=False,
        )

    def call(self, method, path, **options):
        return self.client.request(method, path, **options).raise_for_status()

    def send(self, path, file, field="file", **data):
        with Path(file).open("rb") as content:
            return self.call("POST", path, files={field: content}, data=data).json()

    def transcribe(self, audio):
        self.send("/v1/audio/transcriptions", audio)

    def speakers(self, audio):
        self.send("/v1/audio/transcriptions", audio, response_format="diarized_json")

    def translate(self, audio):
        self.send("/v1/audio/translations", audio)

    def upload(self, file):
        return self.send("/api/jobs", file, "files")["id"]

    def is_adding(self, job):
        state = self.call("GET", f"/api/jobs/{job}").json()
        assert state["state"] != "failed", state
        return state["state"] != "done"

    def add(self, file):
        job = self.upload(file)
        while self.is_adding(job):
            time.sleep(0.05)

    def search(self, query):
        self.call("POST", "/api/search", json={"query": query})

    def ask(self, question):
        self.call("POST", "/api/ask", json={"question": question})

    def hear(self, audio):
        self.ask(self.send("/api/hear", audio)["text"])

    def names(self, id):
        self.call("GET", "/api/names", params={"within": id})

    def incidents(self, id):
        self.call("GET", "/api/incidents", params={"within": id})

    def clean(self, id):
        self.call("GET", f"/api/recordings/{id}/export?clean=true")

    def export(self, id):
        self.call("GET", f"/api/recordings/{id}/export?format=docx")

    def correct(self, id):
        change = {"text": "These words were corrected."}
        self.call("PATCH", f"/api/recordings/{id}/segments/0", json=change)


@contextmanager
def served(folder):
    line = [*EARMARK, "serve", "--port", "0", "--archive", folder]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield Http(server.stdout.readline().decode().strip(), server.pid)
        finally:
            server.terminate()
