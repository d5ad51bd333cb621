"""`search`, `ask` and `demo`."""

import shutil
import tempfile
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from earmark.archive.archive import Archive
from earmark.cli.options import (
    WHOLE,
    WHOLE_ARCHIVE,
    Folder,
    Json,
    Scope,
    Text,
    open_archive,
    option,
)
from earmark.cli.saving import check_output
from earmark.cli.terminal import say, show, show_json
from earmark.core.errors import InputError
from earmark.core.sample import SAMPLE
from earmark.core.times import clock, span
from earmark.core.transcript import Answer, Hit
from earmark.formats import english_line
from earmark.questions.wording import as_meant, checked
from earmark.search.phrases import PHRASE

NEAREST = 3


Top = Annotated[int, WHOLE, option("how many results", "N")]
Speaker = Annotated[str | None, option("only what this person says", "NAME")]


@Parameter(name="*")
@dataclass(frozen=True)
class Results:
    json: Json = False
    clip: Annotated[Path | None, option("save the best result's audio", "FILE")] = None

    def check(self, archive: Path | None = None, question_audio: Path | None = None) -> None:
        if self.clip:
            from earmark.audio.clips import check_clip_name

            check_clip_name(self.clip)
            check_output(self.clip, [question_audio], archive)

    def report(self, archive: Archive, found: Sequence[Hit]) -> None:
        if self.json:
            show_json(found)
        else:
            _show(archive, found)
        if not found and (missed := sum(r.not_understood for r in archive.recordings())):
            say(f"{clock(missed)} of speech was not understood. `earmark list` shows where.")
        if self.clip:
            if not found:
                raise InputError(f"There is no result to save as {self.clip}. Try other words.")
            archive.clip(found[0], self.clip)
            say(f"Saved {self.clip}")


PRINTED = Results()


def search(
    words: Annotated[list[Text], option("""a phrase in double quotes is exact: '"old mill"'""")],
    /,
    *,
    archive: Folder = None,
    scope: Scope = WHOLE_ARCHIVE,
    speaker: Speaker = None,
    top: Top = 10,
    results: Results = PRINTED,
) -> None:
    results.check(archive)
    query = " ".join(words)
    with open_archive(archive) as opened:
        scope.note_undated(opened)
        hits = opened.search(query, top=top, speaker=speaker, **vars(scope))
        if not hits:
            is_exact = bool(PHRASE.search(query))
            say("Nothing found." + " Without the quotes, near spellings count too." * is_exact)
        results.report(opened, hits)


def ask(
    *question: Text,
    audio: Annotated[Path | None, option("a spoken question", "FILE")] = None,
    about: Annotated[str | None, option("who or what he, she, it and they are", "NAME")] = None,
    interactive: Annotated[bool, option("a dialogue, by keyboard, files or microphone")] = False,
    no_abstain: Annotated[bool, option("always give an answer")] = False,
    archive: Folder = None,
    scope: Scope = WHOLE_ARCHIVE,
    speaker: Speaker = None,
    top: Top = 3,
    results: Results = PRINTED,
) -> None:
    results.check(archive, audio)
    if bool(question) + bool(audio) + interactive != 1:
        raise InputError("Give one of a typed question, --audio FILE and --interactive.")
    with open_archive(archive) as opened:
        scope.note_undated(opened)

        def answer(asked: str, name: str | None) -> None:
            _ask(opened, asked, results, top, not no_abstain, name, speaker=speaker, **vars(scope))

        if interactive:
            from earmark.cli.dialogue import converse

            converse(opened, about, answer, opened.recordings(**vars(scope)))
        elif audio:
            heard = opened.hear(audio, about=about)
            say(f"Heard: {heard}")
            answer(heard, about)
        else:
            answer(" ".join(question), about)


def demo(question: Text = "Who closed the bridge?", /, *, results: Results = PRINTED) -> None:
    results.check()
    with tempfile.TemporaryDirectory() as folder, Archive(folder) as archive:
        archive.add(SAMPLE)
        say(f"Asking: {question}")
        _ask(archive, question, results, top=1)


def _ask(
    archive: Archive,
    question: str,
    results: Results,
    top: int,
    abstain: bool = True,
    about: str | None = None,
    **scope: Any,
) -> None:
    if as_meant(question) != checked(question):
        say(f"Taken as: {as_meant(question, about)}")
    answers = archive.ask(question, about=about, top=top, abstain=abstain, **scope)
    if not answers and results.json:
        say("No answer found.")
    elif not answers:
        # A question's quotation marks do not ask for an exact phrase.
        query = PHRASE.sub(r"\1", as_meant(question, about))
        nearest = archive.search(query, top=NEAREST, **scope)
        show(
            "No answer found. The nearest passages:" if nearest else "No answer: nothing to search."
        )
        _show(archive, nearest)
    results.report(archive, answers)


def _show(archive: Archive, found: Sequence[Hit]) -> None:
    names = Counter(recording.name for recording in archive.recordings())
    width = min(shutil.get_terminal_size().columns, 100)
    for number, hit in enumerate(found):
        assert hit.recording
        name = hit.recording.name
        if names[name] > 1:
            name = f"{hit.recording.source}/{name} (id {hit.recording.id})"
        place = " ".join(filter(None, (name, span(hit.start, hit.end), hit.speaker)))
        if number:
            show()
        quoted = hit.context if isinstance(hit, Answer) else hit.text
        # An answer that is a whole sentence is shown once, as the quotation.
        short = hit.text != quoted and hit.text
        if isinstance(hit, Answer) and hit.english:
            short = english_line(hit.english) or short
        show(f"{short}   {place}" if short else place)
        for text in filter(None, (f'"{quoted}"', english_line(hit.translation))):
            for line in textwrap.wrap(text, width - 2, break_on_hyphens=False):
                show(f"  {line}")
        for heard, asked in hit.sounds_like:
            show(f'  "{heard}" sounds like "{asked}"')
