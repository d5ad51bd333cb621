import io
import shutil
import signal
import subprocess
import threading
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import RATE, SCRIPT, command, read_audio, srt, word_errors, write, write_audio
from serving import TOKEN, Served, client, finished, until, upload

import earmark
from earmark.pipeline import tasks
from earmark.server import guard


@pytest.fixture
def http(served):
    return served.http


def kept(archive):
    return sorted(path.name for path in archive.folder.glob("uploads/*/*"))


@pytest.mark.models
def test_every_route_needs_the_token(served, river):
    paths = served.http.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    assert len(routes) > 25
    for token in (None, "wrong"):
        with client(served.address, token) as stranger:
            for method, path in [*routes, ("get", "/"), ("get", "/openapi.json")]:
                reply = stranger.request(method, path.format(id=1, number=0, name="a"))
                assert reply.status_code == 401, path


def test_the_link_lets_a_browser_in_and_the_ticket_works_once(served):
    with client(served.address, None) as browser:
        ticket = served.access.ticket
        assert browser.get("/api/recordings", params={"token": TOKEN}).status_code == 401
        reply = browser.get("/", params={"token": ticket})
        assert reply.headers["location"] == "/" and "HttpOnly" in reply.headers["set-cookie"]
        assert browser.get("/api/recordings").json() == []
        browser.cookies.clear()
        assert browser.get("/", params={"token": ticket}).status_code == 401


@pytest.mark.models
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "127.0.0.1.evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused_even_with_the_token(http, archive, river, headers):
    assert http.delete("/api/recordings/1", headers=headers).status_code == 403
    assert archive.recordings() == [river]


@pytest.mark.models
def test_no_other_file_is_served(http, river, tmp_path):
    for path in ("/static/..%2fapp.py", "/static/%2e%2e/guard.py", "/api/recordings/2/audio"):
        assert http.get(path).status_code == 404
    river.audio.unlink()
    river.audio.symlink_to(write_audio(tmp_path / "private.wav", np.ones(RATE) / 2))
    assert "was replaced" in http.get("/api/recordings/1/audio").json()["error"]["message"]


@pytest.mark.models
def test_an_upload_is_added_kept_and_removed(http, archive, tmp_path):
    files = [("files", ("../../Ana's 采访.wav", earmark.SAMPLE.read_bytes()))]
    job = finished(http, http.post("/api/jobs", files=files).json()["id"])
    assert (job["state"], job["recordings"], kept(archive)) == ("done", [1], ["Ana's 采访.wav"])
    assert word_errors(SCRIPT, http.get("/api/recordings/1/export?format=json").json()["text"]) == 0
    assert "already recording 1" in finished(http, upload(http, earmark.SAMPLE))["messages"][0]
    assert kept(archive) == ["Ana's 采访.wav"]
    http.delete("/api/recordings/1").raise_for_status()
    assert list(archive.folder.glob("uploads/*")) == []


@pytest.mark.models
def test_subtitles_go_with_their_audio_and_failures_are_explained(http, archive, tmp_path, samples):
    pair = (
        write_audio(tmp_path / "a.wav", samples[:RATE]),
        srt(tmp_path / "a.srt", (0, 1, "Typed.")),
    )
    job = finished(http, upload(http, *pair, write(tmp_path / "b.mp3", "no"), source="Radio"))
    assert job["state"] == "failed" and job["messages"][0].startswith("b.mp3 is not an audio")
    assert kept(archive) == [".job.json", "a.wav", "b.mp3"]
    http.delete(f"/api/jobs/{job['id']}")
    assert (archive.transcript("Radio/a.wav").text, kept(archive)) == ("Typed.", ["a.wav"])
    reply = http.post("/api/jobs", files=[("files", ("c.txt", b"Hi"))], data={"language": "Elvish"})
    assert reply.status_code == 400 and kept(archive) == ["a.wav"]


def test_too_large_an_upload_is_refused(http, archive, monkeypatch):
    monkeypatch.setattr(guard, "MOST_UPLOAD_BYTES", 1000)
    assert http.post("/api/jobs", files=[("files", ("a.txt", b"a " * 600))]).status_code == 413
    head = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    assert (
        http.post("/api/jobs", content=iter([head, b"a " * 600]), headers=kind).status_code == 413
    )
    assert kept(archive) == []


@pytest.fixture
def held(monkeypatch):
    """Recognition fills all its threads and waits there, until it is released."""
    first_pass, began, released = tasks.first_pass, threading.Event(), threading.Event()

    def waiting(*arguments):
        began.set()
        released.wait(120)
        return first_pass(*arguments)

    monkeypatch.setattr(tasks, "first_pass", waiting)
    yield began, released
    released.set()


@pytest.mark.models
def test_questions_pass_an_upload_which_can_be_cancelled(
    http, archive, river, held, tmp_path, samples
):
    began, released = held
    jobs = [upload(http, write_audio(tmp_path / f"{n}.wav", np.tile(samples, n))) for n in (2, 3)]
    assert began.wait(60)
    answers = http.post("/api/ask", json={"question": "Who closed the bridge?"}, timeout=60).json()
    assert "district engineer" in answers[0]["text"]
    assert [job["state"] for job in http.get("/api/jobs").json()] == ["running", "waiting"]
    for job in jobs:
        http.delete(f"/api/jobs/{job}")
    released.set()
    until(lambda: not kept(archive))
    assert archive.recordings() == [river]


@pytest.mark.models
def test_an_upload_outlives_a_killed_server(archive, tmp_path):
    serving = command("serve", "--port", 0)
    with subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, token = server.stdout.readline().strip().split("/?token=")
            assert address.startswith("http://127.0.0.1:") and len(token) >= 32
            assert (
                "already being served"
                in subprocess.run(serving, capture_output=True, text=True).stderr
            )
            with client(address, token) as http:
                job = upload(http, earmark.SAMPLE)
        finally:
            server.send_signal(signal.SIGKILL)
    assert archive.recordings() == []
    with Served(archive) as again:
        assert finished(again.http, job)["recordings"] == [1]


@pytest.mark.models
@pytest.mark.parametrize(("name", "codec"), [("a.aiff", "pcm_s24be"), ("a.mp3", "libmp3lame")])
def test_any_range_of_any_media_is_served_at_its_time(
    http, archive, tmp_path, samples, name, codec
):
    path = write_audio(tmp_path / name, samples, codec)
    archive.add(srt(tmp_path / "a.srt", (0, 1, "Hello.")), speakers=False)
    whole = http.get("/api/recordings/1/audio").content
    with wave.open(io.BytesIO(whole)) as file:
        sound = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32767
    assert sound[: 27 * RATE] == pytest.approx(read_audio(path)[: 27 * RATE].clip(-1, 1), abs=1e-4)
    first = 44 + 2 * 16 * RATE
    reply = http.get(
        "/api/recordings/1/audio", headers={"Range": f"bytes={first - 1}-{first + 7999}"}
    )
    assert (reply.status_code, len(reply.content)) == (206, 8001)
    fits = np.correlate(sound[15 * RATE : 17 * RATE], np.frombuffer(reply.content[1:], "<i2"))
    assert abs(fits.argmax() - RATE) < RATE / 100
    assert (
        http.get("/api/recordings/1/audio", headers={"Range": "bytes=9999999-"}).status_code == 416
    )


@pytest.mark.models
def test_a_download_is_named_after_any_file(http, archive, river, tmp_path):
    archive.add(shutil.copy(river.audio.with_suffix(".json"), tmp_path / "x.json"))
    archive.add(write(tmp_path / 'a"; b\r\n水.txt', "Hello."))
    reply = http.get("/api/recordings/2/export?format=docx")
    assert reply.headers["content-disposition"].endswith("''a%22%3B%20b__%E6%B0%B4.docx")
    clip = http.get("/api/recordings/1/clip?start=9&end=10").content
    assert wave.open(io.BytesIO(clip)).getnframes() == 1.5 * RATE  # noqa: SIM115


@pytest.mark.models
@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/api/ask", {"question": "?"}, 400),
        ("POST", "/api/ask", {"qestion": "Who?"}, 400),
        ("POST", "/api/search", {"query": "a", "since": "May"}, 400),
        ("POST", "/api/search", {"query": "a", "within": [10**30]}, 404),
        ("PATCH", "/api/recordings/1/segments/0", {"text": "a", "was": "b"}, 409),
        ("GET", "/api/recordings/1/export?format=pdf", None, 400),
        ("GET", "/api/recordings/1/clip?start=nan&end=1", None, 400),
        ("GET", "/api/recordings/1/waveform?start=5&end=1", None, 400),
        ("GET", "/api/incidents?type=gossip", None, 400),
    ],
)
def test_a_mistake_is_explained(http, river, method, path, body, status):
    reply = http.request(method, path, json=body)
    assert reply.status_code == status and reply.json()["error"]["message"]


@pytest.mark.models
def test_twenty_clients_at_once(served, archive, river):
    def visit(number):
        with client(served.address) as http:
            replies = [
                http.post("/api/search", json={"query": "the old mill"}),
                http.patch(
                    f"/api/recordings/1/segments/{number % 2}", json={"text": f"Line {number}."}
                ),
                http.post("/api/ask", json={"question": "Who closed the bridge?"}),
                http.get("/api/recordings/1/transcript"),
                http.get("/api/incidents"),
                http.get("/api/recordings/1/audio"),
            ]
        return {reply.status_code for reply in replies}

    with ThreadPoolExecutor(20) as clients:
        assert list(clients.map(visit, range(20))) == [{200}] * 20
    assert archive.search('"old mill"') == [] and archive.search('"line"')
