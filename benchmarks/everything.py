"""Seconds for every feature through every interface, and the server's load and memory.

The inputs are drawn from DATA by `--seed`, so a new seed gives ones that nobody has tuned for.
Python and the server have their models loaded; a command starts from nothing. Needs the test extra,
and Linux. `--only` takes features, such as ask or pack, and these parts:

start   what `ask` and a short `transcribe` take as commands, over their time in Python
page    the long transcript in Chromium
load    questions during an upload, and twenty clients
memory  the server's, after it has used every model and then been left alone
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np
from interfaces import SENTENCE, Command, Http, Python, served
from scale import hours, write_timed

import earmark
from earmark.audio.decode import Audio
from earmark.lab.data import corpus
from earmark.lab.data.squad import read_squad
from earmark.lab.data.voices import VOICES
from earmark.models.store import home
from earmark.server.models import IDLE_SECONDS
from earmark.teaching.manifests import join_clips, read_manifest

# In the order in which they are timed. The second group works on a recording in the archive.
BY_ITSELF = "transcribe speakers translate add".split()
STORED = """search mentions ask hear names incidents brief overview clean export correct replace
    undo highlight highlights start page load memory redact pack pages erase remove""".split()
NEEDS = {"undo": "replace", "highlights": "highlight", "erase": "redact", "brief": "incidents"}
TAUGHT = sorted((Path(__file__).parents[1] / "tests/data").glob("*.earmark"))
REPEATS = 7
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


def seconds(work, *arguments, clock=time.perf_counter):
    began = clock()
    work(*arguments)
    return clock() - began


def heard(path):
    with Audio(path) as audio:
        return f"{audio.expected_seconds:.0f} s", path


class Inputs:
    def __init__(self, data, work, seed, length):
        self.data, self.work, self._seed = data, work, seed
        asked = [q.text for p in read_squad(data / "qa/xquad-en.json") for q in p.questions]
        self.questions = self.some(asked, len(asked))
        long = " ".join([*self.some(hours(data), length), SENTENCE])
        self.texts = [
            ("150 words", write_timed(" ".join(long.split()[-150:]), work / "short.json")),
            (f"{length} hours", write_timed(long, work / "long.json")),
        ]
        self.english = [heard(self.clips(name)[0].audio) for name in ("commonvoice-en", "chapters")]

    def some(self, items, count):
        return random.Random(self._seed).sample(items, count)

    def clips(self, name, count=1):
        return self.some(read_manifest(self.data / "speech" / name), count)

    def joined(self, **counts):
        clips = [c for code, n in counts.items() for c in self.clips(f"commonvoice-{code}", n)]
        return join_clips(clips, self.work / f"{'-'.join(counts)}.wav").audio

    def of(self, feature):
        """Each with its size. A name stands for that recording in the archive."""
        match feature:
            case "transcribe" | "speakers":
                return self.english
            case "translate":
                return [heard(self.clips("commonvoice-fr")[0].audio), heard(self.joined(fr=12))]
            case "add":
                return self.english + self.texts
            case "search" | "ask":
                return [("a question", self.questions.pop())]
            case "mentions":
                return [("a rare word", "bridge"), ("a common one", "the")]
            case "hear":
                return [heard(corpus.speak([self.questions.pop()], self.work, VOICES)[0])]
            case "brief" | "highlights":
                return [("the archive", "docx")]
        with_audio = self.english[1:] * (feature in ("pack", "pages", "remove"))
        return [(size, Stored(path.name)) for size, path in (*self.texts, *with_audio)]


class Stored(str):
    def id_in(self, interface):
        with earmark.Archive(interface.out) as archive:
            return archive.recording(str(self)).id


def warm_up(interface, wanted, inputs):
    """So that the models are loaded, and for a command, in the system's cache of files."""
    interface.add(earmark.SAMPLE)
    for feature in wanted & {"names", "incidents", "clean", "overview"}:
        getattr(interface, feature)(1)
    interface.ask("Who closed the bridge?")
    if "hear" in wanted:
        interface.hear(earmark.SAMPLE)
    if "translate" in wanted:
        interface.translate(inputs.clips("commonvoice-fr", 2)[1].audio)


def time_feature(feature, inputs, interfaces, clock):
    for size, given in inputs.of(feature):
        times = []
        for interface in interfaces:
            own = given.id_in(interface) if isinstance(given, Stored) else given
            way = getattr(interface, feature)
            times.append(f"{seconds(way, own, clock=clock(interface)):.2f}" if way else "")
        print(f"{feature:12}{size:14}{''.join(f'{own:>9}' for own in times)}", flush=True)


def start_up(python, inputs, clock):
    command = Command(python.out)
    clips = [clip.audio for clip in inputs.clips("commonvoice-en", REPEATS)]
    for feature, given in {"ask": inputs.questions[:REPEATS], "transcribe": clips}.items():
        times = [
            [seconds(getattr(way, feature), own, clock=clock(way)) for way in (python, command)]
            for own in given
        ]
        (loaded, whole), more = np.median(times, 0), np.diff(times)
        print(
            f"{feature}: {loaded:.2f} s in Python, {whole:.2f} s as a command. That is "
            f"{np.median(more):.2f} s more at the median of {REPEATS}, and {more.max():.2f} at most"
        )


def under_load(http, inputs):
    job, waits = http.upload(inputs.joined(zh=10, en=40)), []
    while http.is_adding(job):
        waits.append(seconds(http.ask, inputs.questions[len(waits)]))
        time.sleep(1)
    print(f"ask while adding: median {median(waits):.2f} s, slowest {max(waits):.2f} s")
    (_, clip), (_, chapter) = inputs.english
    id = Stored(chapter.name).id_in(http)

    def visit(number):
        own = Http(http.link, http.pid, http.out)
        own.ask(inputs.questions[-1 - number])
        own.transcribe(clip)
        own.call("GET", f"/api/recordings/{id}/transcript")
        own.call("GET", f"/api/recordings/{id}/audio", headers={"Range": "bytes=0-2000000"})

    with ThreadPoolExecutor(20) as clients:
        took = seconds(lambda: list(clients.map(visit, range(20))))
    print(f"Twenty clients: no errors in {took:.0f} s", flush=True)


def memory(http, inputs):
    def report(after):
        now, most = http.memory()
        print(f"{after:36}{now:.2f} GB, and {most:.2f} GB at most so far", flush=True)

    report("So far")
    http.add(german := inputs.joined(de=6))
    http.ask(inputs.clips("commonvoice-de")[0].text.rstrip(".") + ", warum?")
    http.hear(earmark.SAMPLE)
    for feature in ("names", "incidents", "clean"):
        getattr(http, feature)(Stored(inputs.texts[0][1].name).id_in(http))
    report("Parakeet and the text models")
    # Two windows, which keep two cores busy.
    http.transcribe(mandarin := inputs.joined(zh=8))
    report("Whisper")
    for taught in TAUGHT:
        Command(http.out).run("teach", "trial", taught)
        http.transcribe(german, language="trial")
    Command(http.out).run("teach", "trial", "--remove")
    report("Taught languages")
    http.translate(mandarin)
    report("Whisper and the translator")
    time.sleep(IDLE_SECONDS + 5)
    report(f"Idle for {IDLE_SECONDS + 5} s")
    print(f"Then ask takes {seconds(http.ask, inputs.questions.pop()):.2f} s", end=", ")
    first, second = (seconds(http.transcribe, inputs.english[0][1]) for _ in range(2))
    print(f"and a short clip {first:.2f} s, against {second:.2f} s with its model loaded")


def in_browser(http, id):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{http.link}#/library")
        page.wait_for_timeout(2000)
        print(f"The long transcript opens in {page.evaluate(OPEN, id):.2f} s")
        usual, slow = np.quantile(np.diff(page.evaluate(SCROLL)), [0.5, 0.99])
        print(f"Frames while scrolling: median {usual:.0f} ms, 99th percentile {slow:.0f} ms")


def own_home(folder):
    """One that has the user's models, but not their taught languages."""
    folder.mkdir()
    for own in home().iterdir():
        if own.name != "languages":
            (folder / own.name).symlink_to(own)
    os.environ["EARMARK_HOME"] = str(folder)


def main(options, work):
    def clock(interface):
        return interface.cpu_seconds if options.cpu else time.perf_counter

    own_home(work / "home")
    inputs = Inputs(options.data, work, options.seed, options.hours)
    wanted = {*options.only, *(NEEDS[own] for own in options.only if own in NEEDS)}
    with ExitStack() as stack:
        makers = {
            "python": Python,
            "command": Command,
            "http": lambda folder: stack.enter_context(served(folder)),
        }
        interfaces = {name: makers[name](work / name) for name in options.through}
        for interface in interfaces.values():
            warm_up(interface, wanted, inputs)
            if "add" not in wanted and wanted & {*STORED}:
                with_audio = inputs.english[1:] * bool(wanted & {"pack", "pages", "remove", "load"})
                for _, path in (*inputs.texts, *with_audio):
                    interface.add(path)
        print(f"{'':26}{''.join(f'{name:>9}' for name in interfaces)}")
        http, python = interfaces.get("http"), interfaces.get("python")
        parts = {
            "start": lambda: python and start_up(python, inputs, clock),
            "page": lambda: http and in_browser(http, Stored("long.json").id_in(http)),
            "load": lambda: http and under_load(http, inputs),
            "memory": lambda: http and memory(http, inputs),
        }
        for feature in filter(wanted.__contains__, BY_ITSELF + STORED):
            if feature in parts:
                parts[feature]()
            else:
                time_feature(feature, inputs, interfaces.values(), clock)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=random.randrange(1000))
    for name, all in ("only", BY_ITSELF + STORED), ("through", ["python", "command", "http"]):
        parser.add_argument(f"--{name}", nargs="+", choices=all, default=all)
    parser.add_argument("--hours", type=int, default=10, help="of the long transcript")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    with tempfile.TemporaryDirectory() as scratch:
        main(options, Path(scratch))
