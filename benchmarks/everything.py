"""Seconds for every feature through every interface, with the processor's seconds in brackets.

Python and the server have their models loaded; a command starts from nothing. Needs the test extra,
and Linux. `--only` takes features, such as ask or pack, and `start`, which is what `ask` and a
short `transcribe` take as commands over their time in Python.
"""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from inputs import Inputs, Stored, parser_for
from interfaces import Command, Python, served

import earmark

# In the order in which they are timed. The second group works on a recording in the archive.
BY_ITSELF = "transcribe speakers translate add".split()
STORED = """search mentions ask hear start names incidents brief overview clean export correct
    replace undo highlight highlights redact pack pages erase remove""".split()
NEEDS = {"undo": "replace", "highlights": "highlight", "erase": "redact", "brief": "incidents"}
REPEATS = 5


def seconds(interface, feature, given):
    """By the clock, and of the processor."""
    given = given.id_in(interface) if isinstance(given, Stored) else given
    began = time.perf_counter(), interface.cpu_seconds()
    getattr(interface, feature)(given)
    return np.subtract((time.perf_counter(), interface.cpu_seconds()), began)


def shown(both):
    return "{:.2f} ({:.2f})".format(*both)


def warm_up(interface, wanted, inputs):
    """So that the models are loaded."""
    interface.add(earmark.SAMPLE)
    for feature in wanted & {"names", "incidents", "clean", "overview"}:
        getattr(interface, feature)(1)
    interface.ask("Who closed the bridge?")
    if "hear" in wanted:
        interface.hear(inputs.english[0][1])
    if "translate" in wanted:
        interface.translate(inputs.clips("commonvoice-fr", 2)[1].audio)


def time_feature(feature, inputs, interfaces):
    for size, given in inputs.of(feature):
        times = (
            shown(seconds(own, feature, given)) if getattr(own, feature) else ""
            for own in interfaces
        )
        print(f"{feature:12}{size:14}{''.join(f'{own:>15}' for own in times)}", flush=True)


def start_up(python, inputs):
    ways = python, Command(python.out)
    clips = [clip.audio for clip in inputs.clips("commonvoice-en", REPEATS)]
    for feature, given in {"ask": inputs.questions[:REPEATS], "transcribe": clips}.items():
        times = np.array([[seconds(way, feature, own) for way in ways] for own in given])
        (loaded, whole), more = np.median(times, 0), times[:, 1] - times[:, 0]
        print(
            f"{feature}: {shown(loaded)} in Python and {shown(whole)} as a command, which is "
            f"{shown(np.median(more, 0))} more at the median of {REPEATS}, "
            f"and {shown(more.max(0))} at most"
        )


def main(options, work):
    inputs = Inputs(options, work)
    wanted = {*options.only, *(NEEDS[own] for own in options.only if own in NEEDS)}
    with ExitStack() as stack:
        makers = {
            "python": Python,
            "command": Command,
            "http": lambda folder: stack.enter_context(served(folder, EARMARK_IDLE_SECONDS="0")),
        }
        interfaces = {name: makers[name](work / name) for name in options.through}
        for name, interface in interfaces.items():
            warm_up(interface, set() if name == "command" else wanted, inputs)
            if "add" not in wanted and wanted & {*STORED}:
                with_audio = inputs.english[1:] * bool(wanted & {"pack", "pages", "remove"})
                for _, path in (*inputs.texts, *with_audio):
                    interface.add(path)
        print(f"{'':26}{''.join(f'{name:>15}' for name in interfaces)}")
        for feature in filter(wanted.__contains__, BY_ITSELF + STORED):
            if feature != "start":
                time_feature(feature, inputs, interfaces.values())
            elif "python" in interfaces:
                start_up(interfaces["python"], inputs)


if __name__ == "__main__":
    parser, ways = parser_for(__doc__, BY_ITSELF + STORED), ["python", "command", "http"]
    parser.add_argument("--through", nargs="+", choices=ways, default=ways)
    options, began = parser.parse_args(), time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        main(options, Path(scratch))
    print(f"Seed {options.seed}, {time.perf_counter() - began:.0f} s in all")
