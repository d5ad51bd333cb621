"""Who says which words, and which of those people a question names."""

import re
from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from earmark.core.transcript import WordRange, is_unnamed
from earmark.text.everyday import is_everyday
from earmark.text.excerpt import Excerpt
from earmark.text.terms import FUNCTION_WORDS, terms


class Line(NamedTuple):
    """A turn, and the characters of a script that hold its speaker's name and its words."""

    words: WordRange
    label: slice
    speech: slice


class Script(NamedTuple):
    text: str
    lines: list[Line]


def turns(excerpt: Excerpt, first: int, last: int) -> list[WordRange]:
    """The range, cut wherever the speaker changes."""
    runs = groupby(range(first, last), lambda number: excerpt.segment(number).speaker)
    return [(own[0], own[-1] + 1) for own in (list(run) for _, run in runs)]


def script(excerpt: Excerpt, first: int, last: int, labelled: bool = False) -> Script:
    """The words as a story would tell them, which is how the models learned who "I" is.

    A lone speaker with no name adds nothing, and is left out unless `labelled`.
    """
    text, lines, every = "", [], turns(excerpt, first, last)
    for own in every:
        name, said = excerpt.segment(own[0]).speaker or "", excerpt.text(*own)
        if len(every) == 1 and is_unnamed(name) and not labelled:
            name = ""
        label = slice(len(text), len(text) + len(name))
        text += f'{name} said: "' if name else ""
        lines.append(Line(own, label, slice(len(text), len(text) + len(said))))
        text += f'{said}" ' if name else f"{said} "
    return Script(text[:-1], lines)


def named_speakers(question: str, speakers: Collection[str]) -> dict[str, set[str]]:
    """Those whom the question names, in full or in part, each with the terms that name them."""
    asked = set(terms(question))
    capitalised = set(
        terms(" ".join(w for w in re.findall(r"\w+", question)[1:] if w[0].isupper()))
    )

    def naming(speaker: str) -> set[str]:
        label = terms(speaker)
        said = asked.intersection(label)
        if said == set(label) and not said <= FUNCTION_WORDS:
            return said
        if is_unnamed(speaker):
            return set()
        # "The designer" is the Industrial Designer, but "the project" is no Project Manager.
        role = [term for term in label if len(term) > 1][-1:]
        plain = {t for t in said if len(t) > 2 and (t in role or not is_everyday(t))}
        return (plain - FUNCTION_WORDS) | (said & capitalised)

    found = {speaker: said for speaker in speakers if (said := naming(speaker))}
    return {s: said for s, said in found.items() if not any(said < o for o in found.values())}
