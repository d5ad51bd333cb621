"""The languages that the models here know, the taught ones included."""

import re
from difflib import get_close_matches
from pathlib import Path

from earmark.core.errors import InputError
from earmark.models.store import home
from earmark.text.languages import CODES, NAMES
from earmark.text.terms import fold

TAUGHT_SUFFIX = ".earmark"
_CODE = re.compile(r"[a-z]{2,20}(-[a-z\d]{1,20}){0,3}")


def taught_path(code: str) -> Path:
    return home() / "languages" / f"{code}{TAUGHT_SUFFIX}"


def is_taught(code: str | None) -> bool:
    return bool(code and _CODE.fullmatch(code) and taught_path(code).is_file())


def taught_codes() -> list[str]:
    files = taught_path("").parent.glob(f"*{TAUGHT_SUFFIX}")
    return sorted(filter(_CODE.fullmatch, (file.stem for file in files)))


def code_to_teach(language: str) -> str:
    name = fold(language).strip().replace("_", "-")
    if not _CODE.fullmatch(code := CODES.get(name, name)):
        raise InputError(f"{language!r} cannot be a language's code. Give Latin letters, as in lg.")
    return code


def known_code(language: str) -> str | None:
    """The code for a name such as `Mandarin` or a tag such as `zh-CN`."""
    name = " ".join(fold(language).split())
    if is_taught(tag := name.replace("_", "-")):
        return tag
    return CODES.get(name) or CODES.get(re.split(r"\s*[-_(]", name)[0])


def language_code(language: str) -> str:
    if code := known_code(language):
        return code
    near = get_close_matches(language.title(), NAMES.values(), 1, 0.75)
    remedy = (
        f"Did you mean {near[0]}?" if near else "Give a code such as de, or `earmark teach` it."
    )
    raise InputError(f"No model knows a language called {language!r}. {remedy}")
