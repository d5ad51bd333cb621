"""The server's memory, its speed under load, and the page. Needs the test extra, and Linux.

page    the long transcript in Chromium
load    questions during an upload, and twenty clients
memory  after it has used every model and then been left alone. All that is resident counts,
        the models' mapped files too
"""

import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np
from inputs import Inputs, Stored, parser_for
from interfaces import Command, Http, served

from earmark.models.store import home
from earmark.server.models import IDLE_SECONDS

TAUGHT = sorted((Path(__file__).parents[1] / "tests/data").glob("*.earmark"))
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


def in_browser(http, inputs):
    from playwright.sync_api import sync_playwright

    http.add(long := inputs.texts[1][1])
    id = Stored(long.name).id_in(http)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{http.link}#/library")
        page.wait_for_timeout(2000)
        print(f"The long transcript opens in {page.evaluate(OPEN, id):.2f} s")
        usual, slow = np.quantile(np.diff(page.evaluate(SCROLL)), [0.5, 0.99])
        print(f"Frames while scrolling: median {usual:.0f} ms, 99th percentile {slow:.0f} ms")


def under_load(http, inputs):
    (_, clip), (_, chapter) = inputs.english
    http.add(chapter)
    job, waits = http.upload(inputs.joined(zh=5, en=20)), []
    while http.is_adding(job):
        waits.append(seconds(http.ask, inputs.questions[len(waits)]))
        time.sleep(1)
    print(f"ask while adding: median {median(waits):.2f} s, slowest {max(waits):.2f} s")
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
        now, mapped, most = http.memory()
        print(f"{after:32}{now:.2f} GB ({mapped:.2f} mapped), and {most:.2f} at most", flush=True)

    for _, path in (inputs.texts[0], inputs.english[1]):
        http.add(path)
    http.add(german := inputs.joined(de=3))
    http.ask(inputs.questions.pop())
    http.ask("Wer hat die Brücke geschlossen?")
    http.hear(inputs.english[0][1])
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


def own_home(folder):
    """One that has the user's models, but not their taught languages."""
    folder.mkdir()
    for own in home().iterdir():
        if own.name != "languages":
            (folder / own.name).symlink_to(own)
    os.environ["EARMARK_HOME"] = str(folder)


if __name__ == "__main__":
    parts = {"page": in_browser, "load": under_load, "memory": memory}
    options = parser_for(__doc__, list(parts)).parse_args()
    print(f"Seed {options.seed}")
    with tempfile.TemporaryDirectory() as work:
        own_home(Path(work, "home"))
        inputs = Inputs(options, Path(work))
        with served(Path(work, "archive")) as http:
            for part in options.only:
                parts[part](http, inputs)
