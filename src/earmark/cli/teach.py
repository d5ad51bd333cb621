"""`teach`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from earmark.cli.recordings import name_list
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.core.errors import InputError
from earmark.core.extras import needs
from earmark.core.files import write_text
from earmark.models.languages import TAUGHT_SUFFIX, code_to_teach, taught_path
from earmark.recognition.networks import parakeet
from earmark.recognition.taught import language as shelf
from earmark.recognition.taught.language import Language
from earmark.teaching import prompts
from earmark.teaching.knowledge import Knowledge, read_prose
from earmark.translation.glossary import read_glossary


def teach(options: Namespace) -> None:
    has_text = bool(options.text or options.names or options.glossary)
    jobs = [options.data, options.prompts, options.undo, options.remove]
    if sum(map(bool, jobs)) > 1:
        raise InputError("DATA, --prompts, --undo and --remove are separate steps. Give one.")
    if not options.code:
        if has_text or any(jobs):
            raise InputError("Which language is it? Give its code first: earmark teach lg ...")
        return _list(shelf.installed(), options)
    code = code_to_teach(options.code)
    if code in parakeet.LANGUAGES:
        raise InputError(f"Earmark knows {code} already. For a dialect, give a code like {code}-x.")
    if options.prompts:
        return _prompts(options)
    if options.undo or options.remove:
        (shelf.undo if options.undo else shelf.remove)(code)
        return say(f"Done. `earmark teach {code} --undo` reverses it.")
    if options.related and not options.data:
        raise InputError("--related adds to the speech in DATA. Give that too.")
    if options.data or has_text:
        say(f"Installed {shelf.install(_taught(code, options))}")
    _list([shelf.load(code)], options)


def _taught(code: str, options: Namespace) -> Language:
    knowledge = Knowledge(
        "\n".join(map(read_prose, options.text)),
        name_list(options),
        {own: english for file in options.glossary for own, english in read_glossary(file).items()},
    )
    if not options.data:
        return knowledge.added_to(shelf.load(code))
    if options.data.suffix == TAUGHT_SUFFIX:
        return knowledge.added_to(replace(shelf.read(options.data), code=code))
    with needs("train"):
        from earmark.teaching.teacher import teach
    return teach(code, options.data, options.related, knowledge)


def _list(languages: list[Language], options: Namespace) -> None:
    if options.json:
        return show_json(
            [{"code": t.code, "file": taught_path(t.code)} | t.report for t in languages]
        )
    if not languages:
        return say("No language has been taught. `earmark teach --help` shows how.")
    rows = (
        (
            t.code,
            t.report["minutes"],
            f"{t.report['cer']}%",
            f"{t.report['held_out_clips']} clips of "
            + ("other speakers" if t.report["held_out_speakers"] else "the same voices"),
            taught_path(t.code),
        )
        for t in languages
    )
    show_table(("code", "minutes", "character errors", "measured on", "file"), rows)


def _prompts(options: Namespace) -> None:
    chosen = prompts.choose(read_prose(options.prompts), name_list(options), options.minutes)
    names = [f"{number:04}" for number in range(1, len(chosen) + 1)]
    if options.output:
        files = [Path(options.output, f"{name}.txt") for name in names]
        if taken := next(filter(Path.exists, files), None):
            raise InputError(f"{taken} would be overwritten. Choose another folder.")
        for file, (sentence, _) in zip(files, chosen, strict=True):
            write_text(file, f"{sentence}\n")
    if options.json:
        show_json([sentence for sentence, _ in chosen])
    else:
        for name, (sentence, _) in zip(names, chosen, strict=True):
            show(f"{name}  {sentence}")
    say(f"That is about {sum(seconds for _, seconds in chosen) / 60:.1f} minutes of reading.")
