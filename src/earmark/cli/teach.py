"""`teach`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from earmark.cli.options import COUNT, NO_LISTS, Json, NameLists, option
from earmark.cli.terminal import say, show, show_json, show_table
from earmark.core.errors import InputError
from earmark.core.extras import needs
from earmark.core.files import write_text
from earmark.models.languages import TAUGHT_SUFFIX, code_to_teach, taught_path
from earmark.recognition.networks import parakeet
from earmark.recognition.taught import language as shelf
from earmark.recognition.taught.language import Language
from earmark.teaching.knowledge import Knowledge, read_prose
from earmark.teaching.prompts import choose
from earmark.translation.glossary import read_glossary

Files = tuple[Path, ...]


def teach(
    code: Annotated[str | None, option("such as lg")] = None,
    data: Annotated[Path | None, option("speech with its text, or a taught file")] = None,
    /,
    *,
    text: Annotated[Files, option("any prose in the language", "FILE")] = (),
    lists: NameLists = NO_LISTS,
    glossary: Annotated[Files, option("words or sentences beside their English", "FILE")] = (),
    related: Annotated[Files, option("speech in a related language", "DATA")] = (),
    prompts: Annotated[Path | None, option("pick sentences to be read", "TEXT")] = None,
    minutes: Annotated[int, COUNT, option("of reading")] = 30,
    output: Annotated[Path | None, option("save each prompt there", "DIR", alias="-o")] = None,
    undo: Annotated[bool, option("go back to the last one")] = False,
    remove: Annotated[bool, option("stop using it")] = False,
    json: Json = False,
) -> None:
    has_text = bool(text or lists.names or glossary)
    jobs = [data, prompts, undo, remove]
    if sum(map(bool, jobs)) > 1:
        raise InputError("DATA, --prompts, --undo and --remove are separate steps. Give one.")
    if not code:
        if has_text or any(jobs):
            raise InputError("Which language is it? Give its code first: earmark teach lg ...")
        return _list(shelf.installed(), json)
    code = code_to_teach(code)
    if code in parakeet.LANGUAGES:
        raise InputError(f"Earmark knows {code} already. For a dialect, give a code like {code}-x.")
    if prompts:
        return _show_prompts(choose(read_prose(prompts), lists.read(), minutes), output, json)
    if undo or remove:
        if undo:
            shelf.undo(code)
        else:
            say(f"A copy, with its names and phrases, stays until you delete {shelf.remove(code)}")
        return say(f"Done. `earmark teach {code} --undo` reverses it.")
    if related and not data:
        raise InputError("--related adds to the speech in DATA. Give that too.")
    if data or has_text:
        english = {own: said for file in glossary for own, said in read_glossary(file).items()}
        knowledge = Knowledge("\n".join(map(read_prose, text)), lists.read(), english)
        say(f"Installed {shelf.install(_taught(code, data, related, knowledge))}")
    _list([shelf.load(code)], json)


def _taught(code: str, data: Path | None, related: Files, knowledge: Knowledge) -> Language:
    if not data:
        return knowledge.added_to(shelf.load(code))
    if data.suffix == TAUGHT_SUFFIX:
        return knowledge.added_to(replace(shelf.read(data), code=code))
    with needs("train"):
        from earmark.teaching.teacher import teach
    return teach(code, data, related, knowledge)


def _list(languages: list[Language], json: bool) -> None:
    if json:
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


def _show_prompts(chosen: list[tuple[str, float]], output: Path | None, json: bool) -> None:
    names = [f"{number:04}" for number in range(1, len(chosen) + 1)]
    if output:
        files = [Path(output, f"{name}.txt") for name in names]
        if taken := next(filter(Path.exists, files), None):
            raise InputError(f"{taken} would be overwritten. Choose another folder.")
        for file, (sentence, _) in zip(files, chosen, strict=True):
            write_text(file, f"{sentence}\n")
    if json:
        show_json([sentence for sentence, _ in chosen])
    else:
        for name, (sentence, _) in zip(names, chosen, strict=True):
            show(f"{name}  {sentence}")
    say(f"That is about {sum(seconds for _, seconds in chosen) / 60:.1f} minutes of reading.")
