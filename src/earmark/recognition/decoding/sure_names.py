"""A name that was heard clearly stays, even if a scorer expects one like it."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from earmark.recognition.decoding.beam import Choice, Decoder, Scorer, search
from earmark.text.everyday import is_everyday
from earmark.text.phonemes import listed
from earmark.text.terms import terms

SURE = math.log(0.85)


class _Word(NamedTuple):
    text: str
    choices: list[Choice]


def decode(
    decoder: Decoder, memory: Any, scorer: Scorer | None
) -> tuple[list[Choice], list[Choice] | None]:
    """The choices, and those without the scorer if they differ.

    Scorers make up for what a recogniser does not know. It knows Austria and Australia.
    """
    choices = search(decoder, memory, scorer)
    if not scorer or not any(choice.overruled for choice in choices):
        return choices, None
    plain = search(decoder, memory)
    own, biased = (_words(found, scorer.spellings) for found in (plain, choices))
    for edit in Levenshtein.editops([w.text for w in own], [w.text for w in biased]):
        at, to = edit.src_pos, edit.dest_pos
        if edit.tag == "replace" and _is_another_name(own, at, biased[to].text, scorer.spellings):
            biased[to] = own[at]
    return [choice for word in biased for choice in word.choices], plain


def _words(choices: list[Choice], spellings: Sequence[bytes]) -> list[_Word]:
    groups: list[list[Choice]] = []
    for choice in choices:
        if not groups or spellings[choice.token].startswith(b" "):
            groups.append([])
        groups[-1].append(choice)
    texts = (b"".join(spellings[choice.token] for choice in group) for group in groups)
    return [_Word(t.decode(errors="ignore").strip(), g) for t, g in zip(texts, groups, strict=True)]


def _is_another_name(own: list[_Word], at: int, expected: str, spellings: Sequence[bytes]) -> bool:
    heard, choices = own[at]
    sounds = [listed((terms(text) or [""])[0]) for text in (heard, expected)]
    opens = not at or re.search(r"[.!?]\W*$", own[at - 1].text)
    return (
        all(sounds)
        and sounds[0] != sounds[1]
        and heard[:1].isupper()
        and not (opens and is_everyday(heard))
        and all(c.log_probability > SURE for c in choices if spellings[c.token].strip().isalpha())
    )
