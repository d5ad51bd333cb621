"""Seconds for every feature through every interface, and the server under load.

The inputs are drawn from DATA by `--seed`, so a new seed gives ones that nobody has tuned for.
Python and the server have their models loaded; a command starts from nothing. Needs the test extra.
"""

import argparse
import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np
from interfaces import Command, Http, Python, served
from playwright.sync_api import sync_playwright
from scale import hours, write_timed

import earmark
from earmark.audio.decode import Audio
from earmark.lab.data import corpus
from earmark.lab.data.squad import read_squad
from earmark.lab.data.voices import VOICES
from earmark.teaching.manifests import join_clips, read_manifest

OPEN = """async (id) => {
    const began = performance.now();
    location.hash = `#/recordings/${id}`;
    do await new Promise(requestAnimationFrame); while (!document.querySelector(".word"));
    await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
}"""
SCROLL = """async () => {
    const times = [];
    while (times.push(await new Promise(requestAnimationFrame)) < 300) scrollBy(0, 120);
    return times;
}"""


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def heard(path):
    with Audio(path) as audio:
        return f"{audio.expected_seconds:.0f} s", path


def cases(data, work, chance, questions):
    """Each feature with its inputs, in an order that gives the recordings ids from 1 to 4."""

    def clips(name, count):
        return chance.sample(read_manifest(data / "speech" / name), count)

    english = [heard(clips(name, 1)[0].audio) for name in ("commonvoice-en", "chapters")]
    french = [
        clips("commonvoice-fr", 1)[0],
        join_clips(clips("commonvoice-fr", 12), work / "fr.wav"),
    ]
    long = " ".join(chance.sample(hours(data), 10))
    texts = [
        ("150 words", write_timed(" ".join(long.split()[-150:]), work / "short.json")),
        ("10 hours", write_timed(long, work / "long.json")),
    ]
    stored = [(size, id) for id, (size, _) in enumerate(texts, 3)]
    typed = [("a question", questions[0])]
    return {
        "transcribe": english,
        "speakers": english,
        "translate": [heard(clip.audio) for clip in french],
        "add": english + texts,
        "search": typed,
        "ask": typed,
        "hear": [heard(corpus.speak(questions[1:2], work, VOICES)[0])],
        **dict.fromkeys(("names", "incidents", "clean", "export", "correct"), stored),
    }


def warm_up(interface):
    interface.translate(earmark.SAMPLE)
    interface.add(earmark.SAMPLE)
    for feature in ("names", "incidents", "clean"):
        getattr(interface, feature)(1)
    interface.hear(earmark.SAMPLE)


def table(interfaces, listed):
    print(f"{'':12}{'':12}{'Python':>9}{'Command':>9}{'HTTP':>9}")
    for feature, inputs in listed.items():
        for size, given in inputs:
            # The sample has taken the first id.
            given = given + 1 if isinstance(given, int) else given
            ways = [getattr(interface, feature) for interface in interfaces]
            times = [f"{seconds(way, given):.2f}" if way else "" for way in ways]
            print(f"{feature:12}{size:12}{''.join(f'{own:>9}' for own in times)}", flush=True)


def memory(http):
    status = Path(f"/proc/{http.pid}/status").read_text()
    return f"{int(status.split('VmRSS:')[1].split()[0]) / 1024:.0f} MB"


def under_load(http, audio, clip, questions):
    job, waits = http.upload(audio), []
    while http.is_adding(job):
        waits.append(seconds(http.ask, questions[len(waits)]))
        time.sleep(1)
    print(f"ask while adding: median {median(waits):.2f} s, slowest {max(waits):.2f} s")

    def visit(number):
        own = Http(http.link, http.pid)
        own.ask(questions[number])
        own.transcribe(clip)
        own.call("GET", "/api/recordings/3/transcript")
        own.call("GET", "/api/recordings/3/audio", headers={"Range": "bytes=0-2000000"})

    print(f"Twenty clients, from {memory(http)}:")
    for _ in range(3):
        with ThreadPoolExecutor(20) as clients:
            took = seconds(lambda: list(clients.map(visit, range(20))))
        print(f"  no errors in {took:.0f} s, then {memory(http)}", flush=True)


def in_browser(http, id):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{http.link}#/library")
        page.wait_for_timeout(2000)
        print(f"A 10-hour transcript opens in {page.evaluate(OPEN, id):.2f} s")
        usual, slow = np.quantile(np.diff(page.evaluate(SCROLL)), [0.5, 0.99])
        print(f"Frames while scrolling: median {usual:.0f} ms, 99th percentile {slow:.0f} ms")


def main(data, seed, work):
    chance = random.Random(seed)
    questions = [q.text for p in read_squad(data / "qa/xquad-en.json") for q in p.questions]
    chance.shuffle(questions)
    listed = cases(data, work, chance, questions)
    with served(work / "http") as http:
        interfaces = Python(work / "python"), Command(work / "command"), http
        for interface in interfaces:
            warm_up(interface)
            interface.translate(listed["translate"][0][1])
        table(interfaces, listed)
        in_browser(http, 5)
        mandarin = read_manifest(data / "speech/commonvoice-zh")[:20]
        mixed = [*mandarin, *read_manifest(data / "speech/librispeech-other")]
        upload = join_clips(mixed, work / "mixed.wav").audio
        under_load(http, upload, listed["transcribe"][0][1], questions)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=random.randrange(1000))
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data, options.seed, Path(scratch))
