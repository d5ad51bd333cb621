"""`search`, `ask` and `demo`."""

import shutil
import tempfile
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from typing import Any

from earmark.archive.archive import Archive
from earmark.cli.recordings import filters, open_archive
from earmark.cli.terminal import say, show, show_json
from earmark.core.errors import InputError
from earmark.core.files import spare
from earmark.core.sample import SAMPLE
from earmark.core.times import clock, span
from earmark.core.transcript import Answer, Hit
from earmark.formats import ENGLISH_MARK
from earmark.questions.wording import as_meant
from earmark.search.phrases import PHRASE

NEAREST = 3


def search(options: Namespace) -> None:
    _check_clip(options)
    with open_archive(options) as archive:
        query = " ".join(options.query)
        hits = archive.search(
            query,
            top=options.top,
            within=options.within,
            speaker=options.speaker,
            **filters(options),
        )
        if not hits:
            is_exact = bool(PHRASE.search(query))
            say("Nothing found." + " Without the quotes, near spellings count too." * is_exact)
        _report(archive, hits, options)


def ask(options: Namespace) -> None:
    _check_clip(options)
    if bool(options.question) + bool(options.audio) + options.interactive != 1:
        raise InputError("Give one of a typed question, --audio FILE and --interactive.")
    scope = filters(options) | {"within": options.within}
    with open_archive(options) as archive:

        def answer(question: str, about: str | None) -> None:
            _ask(
                archive,
                question,
                options,
                options.top,
                options.abstain,
                about,
                speaker=options.speaker,
                **scope,
            )

        if options.interactive:
            from earmark.cli.dialogue import converse

            converse(archive, options.about, answer, archive.recordings(**scope))
        elif options.audio:
            question = archive.hear(options.audio, about=options.about)
            say(f"Heard: {question}")
            answer(question, options.about)
        else:
            answer(" ".join(options.question), options.about)


def demo(options: Namespace) -> None:
    _check_clip(options)
    with tempfile.TemporaryDirectory() as folder, Archive(folder) as archive:
        archive.add(SAMPLE)
        say(f"Asking: {options.question}")
        _ask(archive, options.question, options, top=1)


def _ask(
    archive: Archive,
    question: str,
    options: Namespace,
    top: int,
    abstain: bool = True,
    about: str | None = None,
    **scope: Any,
) -> None:
    answers = archive.ask(question, about=about, top=top, abstain=abstain, **scope)
    if not answers and options.json:
        say("No answer found.")
    elif not answers:
        # A question's quotation marks do not ask for an exact phrase.
        query = PHRASE.sub(r"\1", as_meant(question, about))
        nearest = archive.search(query, top=NEAREST, **scope)
        show(
            "No answer found. The nearest passages:" if nearest else "No answer: nothing to search."
        )
        _show(archive, nearest)
    _report(archive, answers, options)


def _check_clip(options: Namespace) -> None:
    if options.clip:
        from earmark.audio.clips import check_clip_name

        check_clip_name(options.clip)
        spare([getattr(options, "audio", None)], options.clip)


def _report(archive: Archive, found: Sequence[Hit], options: Namespace) -> None:
    if options.json:
        show_json(found)
    else:
        _show(archive, found)
    if not found and (missed := sum(r.not_understood for r in archive.recordings())):
        say(f"{clock(missed)} of speech was not understood. `earmark list` shows where.")
    if options.clip:
        if not found:
            raise InputError(f"There is no result to save as {options.clip}. Try other words.")
        archive.clip(found[0], options.clip)
        say(f"Saved {options.clip}")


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
        short = (
            (hit.english or (hit.text != quoted and hit.text)) if isinstance(hit, Answer) else ""
        )
        show(f"{short}   {place}" if short else place)
        for text in filter(
            None, (f'"{quoted}"', hit.translation and ENGLISH_MARK + hit.translation)
        ):
            for line in textwrap.wrap(text, width - 2, break_on_hyphens=False):
                show(f"  {line}")
        for heard, asked in hit.sounds_like:
            show(f'  "{heard}" sounds like "{asked}"')
