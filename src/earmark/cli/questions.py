"""`search`, `ask`, `overview` and `demo`."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import earmark
from earmark.cli import preloading
from earmark.cli.options import (
    COUNT,
    WHOLE,
    WHOLE_ARCHIVE,
    Folder,
    Json,
    Scope,
    Text,
    open_archive,
    option,
)
from earmark.cli.quotations import show_chapters, show_hits, show_mentions
from earmark.cli.saving import check_output
from earmark.cli.terminal import counted, say, show, show_json
from earmark.core.errors import InputError
from earmark.core.sample import SAMPLE
from earmark.core.times import clock
from earmark.core.transcript import Answer, Hit
from earmark.questions.wording import as_meant, checked
from earmark.search.phrases import PHRASE

NEAREST, HITS = 3, 10
_WORDS = option("""a phrase in double quotes is exact: '"old mill"'""", allow_leading_hyphen=True)

Top = Annotated[int, WHOLE, option("how many results", "N")]
Speaker = Annotated[str | None, option("only what this person says", "NAME")]


@Parameter(name="*")
@dataclass(frozen=True)
class Results:
    json: Json = False
    clip: Annotated[Path | None, option("save the best result's audio", "FILE")] = None
    whole: Annotated[bool, option("with --clip: the whole quotation, not only the answer")] = False

    def check(self, archive: Path | None = None, question_audio: Path | None = None) -> None:
        if self.whole and not self.clip:
            raise InputError("--whole says how much audio to save. Add --clip FILE.")
        if self.clip:
            from earmark.audio.clips import check_clip_name

            check_clip_name(self.clip)
            check_output(self.clip, [question_audio], archive)

    def report(self, archive: "earmark.Archive", found: Sequence[Hit]) -> None:
        if self.json:
            show_json(archive.screened(found))
        else:
            show_hits(archive, found)
        self.finish(archive, found)

    def finish(self, archive: "earmark.Archive", found: Sequence[Hit]) -> None:
        sys.stdout.flush()
        if not found and (missed := sum(r.not_understood for r in archive.recordings())):
            say(f"{clock(missed)} of speech was not understood. `earmark list` shows where.")
        if self.clip:
            if not found:
                raise InputError(f"There is no result to save as {self.clip}. Try other words.")
            best = found[0]
            if self.whole and isinstance(best, Answer):
                best = replace(best, start=best.context_start, end=best.context_end)
            archive.clip(best, self.clip)
            say(f"Saved {self.clip}")


PRINTED = Results()


def search(
    words: Annotated[list[Text], _WORDS],
    /,
    *,
    archive: Folder = None,
    scope: Scope = WHOLE_ARCHIVE,
    speaker: Speaker = None,
    every: Annotated[bool, option("every mention, in time order", name="--all")] = False,
    top: Annotated[int | None, COUNT, option(f"how many; default: {HITS}, or all")] = None,
    results: Results = PRINTED,
) -> None:
    results.check(archive)
    query = " ".join(words)
    if not every:
        preloading.preload(preloading.for_search())
    with open_archive(archive) as opened:
        scope.note_undated(opened)
        if every:
            return _every(
                opened, opened.mentions(query, speaker=speaker, **vars(scope)), top, results
            )
        hits = opened.search(query, top=top or HITS, speaker=speaker, **vars(scope))
        is_exact = bool(PHRASE.search(query))
        if not hits:
            say("Nothing found." + " Without the quotes, near spellings count too." * is_exact)
        elif not is_exact and not any(_echoes(hit, query) for hit in hits):
            say("No result has those words. These are the nearest, and may be unrelated.")
        results.report(opened, hits)
        if is_exact and len(hits) == (top or HITS):
            say("There may be more. Add --all to count and list every mention.")


def _echoes(hit: Hit, query: str) -> bool:
    from earmark.text.terms import FUNCTION_WORDS, terms

    wanted, said = set(terms(query)), terms(f"{hit.text} {hit.translation or ''}")
    return bool(hit.sounds_like or (wanted - FUNCTION_WORDS or wanted).intersection(said))


def _every(
    archive: "earmark.Archive", found: "earmark.Mentions", top: int | None, results: Results
) -> None:
    if results.json:
        counts = [{"recording": own, "mentions": n} for own, n in found.recordings.items()]
        shown = {"total": found.total, "recordings": counts, "mentions": found[:top]}
        show_json(archive.screened(shown))
    elif not found:
        show("No mentions. Without --all, near spellings and meanings count too.")
    else:
        total = (
            f"{counted(found.total, 'mention')} in {counted(len(found.recordings), 'recording')}."
        )
        show(total + f" These are the first {top}." * bool(top and top < found.total))
        show_mentions(archive, found[:top] if top else found)
    results.finish(archive, found)


def overview(
    recording: Annotated[str, option("an id or name")],
    /,
    *,
    chapters: Annotated[int | None, COUNT, option("how many; default: by its length")] = None,
    archive: Folder = None,
    json: Json = False,
) -> None:
    with open_archive(archive) as opened:
        found = opened.screened(opened.overview(recording, chapters=chapters))
    if json:
        return show_json(found)
    if not found:
        say("This recording has no words.")
    show_chapters(found)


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
    preloading.preload({**(preloading.for_speech() if audio else {}), **preloading.for_questions()})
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
    with tempfile.TemporaryDirectory() as folder, earmark.Archive(folder) as archive:
        archive.add(SAMPLE)
        say(f"Asking: {question}")
        _ask(archive, question, results, top=1)


def _ask(
    archive: "earmark.Archive",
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
        show_hits(archive, nearest)
    results.report(archive, answers)
