"""`ask --interactive`: agree on a name, then ask about it (Stoyanchev et al. 2008, figure 1)."""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from earmark.archive.archive import Archive
from earmark.audio.clips import write_samples
from earmark.audio.microphone import record
from earmark.cli.terminal import say
from earmark.core.errors import EarmarkError, InputError
from earmark.core.transcript import Recording
from earmark.text.numbers import NUMBER_WORDS, spoken
from earmark.text.terms import terms

CHOICES = ("one", "two", "three", "four", "five")
YES, NO, STOP = {"y", "yes", "yeah", "yep", "correct"}, {"n", "no", "nope"}, {"q", "quit", "exit"}
POLITE = {"number", "please", "thanks", "thank", "you"}


def converse(
    archive: Archive,
    about: str | None,
    answer: Callable[[str, str], None],
    within: list[Recording],
) -> None:
    say("Type, or give an audio file, or press Enter to speak. Say quit to stop.")
    with suppress(EOFError):
        while True:
            target = about or _agree_on_name(archive, within)
            _take_questions(archive, target, answer)
            about = None


def _reply(prompt: str, hear: Callable[[Path], str]) -> str:
    """A mistake is explained, and the prompt comes again."""
    while True:
        say(prompt)
        line = _line()
        # Terminals quote or escape a file that is dropped on them.
        paths = (os.path.expanduser(p) for p in (line.strip("'\""), re.sub(r"\\(.)", r"\1", line)))
        try:
            if not line:
                said = _from_microphone(hear)
            elif path := next(filter(os.path.isfile, paths), None):
                said = hear(Path(path))
            elif re.search(r"(?i)\.(wav|mp3|m4a|flac|ogg|opus)['\"]?$", line):
                raise InputError(f"{line} does not exist. Check the name.")
            else:
                said = line
            if not terms(said):
                raise InputError("There were no words in that. Try again.")
        except InputError as error:
            say(f"earmark: {error}")
            continue
        if said != line:
            say(f"Heard: {said}")
        if " ".join(terms(said)) in STOP:
            raise EOFError
        return said


def _line() -> str:
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()


def _from_microphone(hear: Callable[[Path], str]) -> str:
    def wait() -> None:
        say("Listening. Press Enter when you have finished.")
        _line()

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "recording.wav")
        write_samples(record(wait), path)
        return hear(path)


def _agree_on_name(archive: Archive, within: list[Recording]) -> str:
    name_heard = partial(archive.hear_name, within=within)
    said = _reply("Who or what is it about?", name_heard)
    while True:
        choices = archive.names_like(said, top=len(CHOICES), within=within)
        for number, name in enumerate(choices, 1):
            say(f"  {number}  {name}")
        while True:
            said = _reply(f"{choices[0]}? Say yes or a number, or spell the name.", name_heard)
            words = [word for word in terms(spoken(said)) if word not in POLITE] or [""]
            if len(words) == 1 and (words[0] in YES or words[0] in CHOICES[: len(choices)]):
                return choices[0 if words[0] in YES else CHOICES.index(words[0])]
            if not NUMBER_WORDS.issuperset(words):
                break
            say(f"Choose from 1 to {len(choices)}.")
        if len(words) == 1 and words[0] in (*NO, "new"):
            said = _reply("Spell the name.", name_heard)


def _take_questions(archive: Archive, target: str, answer: Callable[[str, str], None]) -> None:
    while True:
        prompt = f"Your question about {target}, or new for another name:"
        question = _reply(prompt, lambda path: archive.hear(path, about=target))
        if terms(question) in (["new"], ["new", "name"]):
            return
        try:
            answer(question, target)
        except EarmarkError as error:
            say(f"earmark: {error}")
        sys.stdout.flush()
