"""Each feature through Python, the command line and HTTP, each with an archive of its own."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

import earmark

EARMARK = [sys.executable, "-m", "earmark"]
# Each transcript ends with this sentence, so that there is something to look for, mark and hide.
NAME, MISHEARD = "Mara Okafor", "Mara Okafur"
SENTENCE = f"On Tuesday {NAME} closed the old stone bridge."


class Python:
    def __init__(self, folder):
        self.archive, self.out = earmark.Archive(folder), folder

    def cpu_seconds(self):
        return time.process_time()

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

    def mentions(self, query):
        self.archive.mentions(query)[:200]

    def overview(self, id):
        self.archive.overview(id)

    def brief(self, format):
        self.archive.write_brief(self.out / f"brief.{format}")

    def replace(self, id):
        self.archive.replace(NAME, MISHEARD, within=id)

    def undo(self, id):
        self.archive.undo(id)

    def highlight(self, id):
        self.archive.highlight(id, SENTENCE)

    def highlights(self, format):
        self.archive.export_highlights(self.out / f"highlights.{format}")

    def redact(self, id):
        self.archive.redact_name(NAME, within=id)

    def pack(self, id):
        self.archive.pack(self.out / f"{id}.earpack", within=id)

    def pages(self, id):
        self.archive.write_pages(self.out / f"pages-{id}", within=id)

    def erase(self, id):
        self.archive.make_permanent(self.archive.redactions(id))

    def remove(self, id):
        self.archive.remove(id)


class Command:
    correct = None

    def __init__(self, folder):
        self.out = folder

    def cpu_seconds(self):
        return sum(os.times()[2:4])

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

    def mentions(self, query):
        self.in_archive("search", query, "--all", "--top", 200)

    def overview(self, id):
        self.in_archive("overview", id)

    def brief(self, format):
        self.in_archive("brief", "-o", self.out / f"brief.{format}")

    def replace(self, id):
        self.in_archive("replace", NAME, MISHEARD, "--within", id)

    def undo(self, id):
        self.in_archive("undo", id)

    def highlight(self, id):
        self.in_archive("highlight", id, SENTENCE)

    def highlights(self, format):
        self.in_archive("highlights", "-o", self.out / f"highlights.{format}")

    def redact(self, id):
        self.in_archive("redact", NAME, "--within", id)

    def pack(self, id):
        self.in_archive("pack", id, "-o", self.out / f"{id}.earpack")

    def pages(self, id):
        self.in_archive("pack", id, "--page", "-o", self.out / f"pages-{id}")

    def erase(self, id):
        self.in_archive("redact", NAME, "--within", id, "--permanent", "--yes")

    def remove(self, id):
        self.in_archive("remove", id, "--yes")


class Http:
    def __init__(self, link, pid, folder):
        self.link, self.pid, self.out = link, pid, folder
        address, token = link.split("/?token=")
        self.client = httpx2.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            timeout=None,
            trust_env=False,
        )

    def cpu_seconds(self):
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def memory(self):
        """Gigabytes that are resident: now, of them in mapped files, and at the most."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        keys = "VmRSS:", "RssFile:", "VmHWM:"
        return [int(status.split(key)[1].split()[0]) * 1024 / 1e9 for key in keys]

    def call(self, method, path, **options):
        return self.client.request(method, path, **options).raise_for_status()

    def send(self, path, file, field="file", **data):
        with Path(file).open("rb") as content:
            return self.call("POST", path, files={field: content}, data=data).json()

    def transcribe(self, audio, **options):
        self.send("/v1/audio/transcriptions", audio, **options)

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

    def mentions(self, query):
        self.call("POST", "/api/mentions", json={"query": query})

    def overview(self, id):
        self.call("GET", f"/api/recordings/{id}/overview")

    def brief(self, format):
        self.call("GET", f"/api/brief/file?format={format}")

    def replace(self, id):
        self.call("POST", "/api/replace", json={"old": NAME, "new": MISHEARD, "within": [id]})

    def undo(self, id):
        self.call("POST", "/api/edits/undo", json={"recording": id})

    def highlight(self, id):
        self.call("POST", f"/api/recordings/{id}/highlights", json={"words": SENTENCE})

    def highlights(self, format):
        self.call("POST", "/api/highlights/export", json={"format": format})

    def redact(self, id):
        self.call("POST", "/api/redactions/name", json={"name": NAME, "within": id})

    def pack(self, id):
        self.call("POST", "/api/pack", json={"within": [id]})

    def pages(self, id):
        self.call("POST", "/api/pack", json={"within": [id], "page": True})

    def erase(self, id):
        listed = self.call("GET", f"/api/recordings/{id}/redactions").json()["redactions"]
        self.call("POST", "/api/redactions/permanent", json={"ids": [own["id"] for own in listed]})

    def remove(self, id):
        self.call("DELETE", f"/api/recordings/{id}")


@contextmanager
def served(folder, **settings):
    line = [*EARMARK, "serve", "--port", "0", "--archive", folder]
    settings = os.environ | settings
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=settings
    ) as server:
        try:
            yield Http(server.stdout.readline().decode().strip(), server.pid, folder)
        finally:
            server.terminate()
