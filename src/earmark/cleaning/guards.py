"""What stays whatever the network says: a repair goes only if the words show that it is one."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from earmark.cleaning import vocabulary as known
from earmark.cleaning.features import FAR, FILLER, KEEP, REPAIR, parts
from earmark.text.everyday import is_everyday
from earmark.text.phonemes import listed
from earmark.text.words import ends_sentence

# A repair may have so many more words than what it replaces.
LONGER_BY = 2


class _Said(NamedTuple):
    """The forms of the words that would go, those between them and the rest, and the rest."""

    places: list[int]
    cut: list[str]
    between: list[str]
    following: list[int]
    then: list[str]


def runs(labels: Sequence[int]) -> Iterator[range]:
    """Each unbroken stretch that is cut."""
    for is_cut, run in groupby(range(len(labels)), lambda at: labels[at] != KEEP):
        if is_cut:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def guarded(words: Sequence[str], labels: Sequence[int]) -> list[int]:
    forms, safe = [parts(word).form for word in words], list(labels)
    for at, label in enumerate(labels):
        if (label == FILLER or forms[at] in known.HESITATIONS) and _is_no_filler(words, forms, at):
            safe[at] = KEEP
        elif label == KEEP and forms[at] in known.NEVER_DOUBLED and words[at].isalpha():
            safe[at] = REPAIR if "".join(words[at + 1 : at + 2]) == words[at].lower() else KEEP
    # From the end, so that each repair is compared with what really stays.
    for run in reversed(list(runs(safe))):
        places = [at for at in run if safe[at] == REPAIR]
        ahead = [at for at in range(run.stop, min(run.stop + FAR, len(words))) if safe[at] == KEEP]
        stop = next((at for at in ahead if parts(words[at]).after), len(words))
        following = [at for at in ahead if at <= stop][: len(places) + LONGER_BY]
        if places:
            cut, then = [forms[at] for at in places], [forms[at] for at in following]
            said = _Said(places, cut, forms[places[-1] + 1 : run.stop], following, then)
            if not (then and (_is_corrected(words, said) or _is_said_again(words, forms, said))):
                for at in places:
                    safe[at] = FILLER if forms[at] in known.HESITATIONS else KEEP
    return safe


def _is_capitalised(words: Sequence[str], at: int) -> bool:
    """Where no rule of writing asks for it."""
    core, opens = parts(words[at]).core, not at or ends_sentence(words[at - 1])
    if core.isupper() and len(core) > 1:
        return not all(word.isupper() for word in words[max(at - 1, 0) : at + 2])
    return core[:1].isupper() and not opens and not re.match(r"I\b", core)


def _is_no_filler(words: Sequence[str], forms: Sequence[str], at: int) -> bool:
    form, after = forms[at], "".join(forms[at + 1 : at + 2])
    before = forms[at - 1] if at and not parts(words[at - 1]).after else ""
    if form in ("oh", "mm"):
        # Five oh five, and five mm.
        return known.is_number(before) and (form == "mm" or known.is_number(after) or after == "oh")
    if form in ("you", "know"):
        asks = at - 1 - (form == "know")
        return asks >= 0 and forms[asks] in known.BEFORE_KNOWING and not parts(words[asks]).after
    if form in known.NEVER_ALONE and before + form not in known.PET_PHRASES:
        return form + after not in known.PET_PHRASES
    starts_a_name = after and words[at + 1].istitle() and not is_everyday(after)
    if _is_capitalised(words, at) and (
        words[at].isupper() or (starts_a_name and words[at].isalpha())
    ):
        return True
    return form in known.NEGATIONS | known.ASKING or (known.is_number(form) and form != "一")


def _is_name(words: Sequence[str], at: int) -> bool:
    _, core, _, form = parts(words[at])
    if not form.isascii() or form in known.HESITATIONS or words[at].endswith("-"):
        return False
    is_rare = not (is_everyday(form) or is_everyday(core) or form in known.LIGHT)
    return _is_capitalised(words, at) or (is_rare and not _is_scrap(form))


def _is_scrap(form: str) -> bool:
    """The start of a word that was broken off."""
    is_short = len(form) < 3 or (len(form) < 5 and not listed(form))
    return form.isascii() and form.isalpha() and is_short


def _is_corrected(words: Sequence[str], said: _Said) -> bool:
    """Whether it ends in a cue. One that is also an ordinary word needs another sign."""
    ending = f" {' '.join(said.cut[1:] + said.between)} "
    if known.CUE.search(ending):
        return True
    count = next((n for n, form in enumerate(reversed(said.cut)) if form not in known.CUE_WORDS), 0)
    if not count or known.WEAK_CUES.isdisjoint(said.cut[-count:]):
        return False
    wrong, last, right = said.cut[:-count], said.places[-count - 1], said.following[0]
    return (
        len(said.cut[-count:] + said.between) > 1
        or bool(parts(words[said.places[-1]]).after.strip("."))
        or said.then[0] in wrong
        or (said.then[0] in known.ASKING and not known.ASKING.isdisjoint(wrong))
        or (known.is_number(wrong[-1]) and known.is_number(said.then[0]))
        or (_is_capitalised(words, last) and _is_capitalised(words, right))
    )


def _is_said_again(words: Sequence[str], forms: Sequence[str], said: _Said) -> bool:
    places, cut, between, _, then = said
    before = forms[places[0] - 1] if places[0] else ""
    if before in known.NEGATIONS and not parts(words[places[0] - 1]).after and cut[0] != then[0]:
        return False
    if len(cut) > 2 and any(ends_sentence(words[at].replace("...", "")) for at in places):
        return False
    if all(map(known.is_number, cut)):
        return _is_number_stammered(before, cut, then)
    is_double = set(cut) == {then[0]}
    is_doubled_name = _is_capitalised(words, places[0]) and words[places[0]].isalpha()
    if is_double and (cut[0] in known.DOUBLES or (is_doubled_name and cut[0] not in known.LIGHT)):
        return False
    lost = [at for at in places if not _comes_again(words[at], then)]
    if any(_weighs(words, at, then) for at in lost):
        return False
    # A hesitation or a broken word marks the place where the speaker stopped.
    if between or words[places[-1]].endswith("-") or known.HESITATIONS.intersection(cut):
        return True
    if len(cut) == 1 and not lost and then[0] in known.JOINING - {cut[0]}:
        return False
    if not all(forms[at] in known.LIGHT or _is_scrap(forms[at]) for at in lost):
        # Going back to the same words to end them differently: in the inner schools, in the city.
        return cut[:2] == then[:2] and len(lost) <= 2
    return len(lost) < len(places) or then[0] in known.LIGHT or cut[-1] not in known.LIGHT


def _comes_again(word: str, then: Sequence[str]) -> bool:
    form = parts(word).form
    if form in known.NEGATIONS or known.is_number(form):
        return form in then
    return any(later.startswith(form) for later in then)


def _weighs(words: Sequence[str], at: int, then: Sequence[str]) -> bool:
    """A negation, number or name that nothing of its kind replaces."""
    form = parts(words[at]).form
    if form in known.NEGATIONS:
        return known.NEGATIONS.isdisjoint(then)
    if known.is_number(form):
        return form != "一" and not any(map(known.is_number, then))
    return _is_name(words, at) and not any(later[:3] == form[:3] for later in then)


def _is_number_stammered(before: str, cut: list[str], then: list[str]) -> bool:
    """Numbers that follow one another may be one long number, even with a hesitation between."""
    if cut != then[: len(cut)]:
        return False
    is_alone = not any(map(known.is_number, [before, *then[1:2]]))
    return not known.CHINESE_AMOUNTS.isdisjoint(cut) or (cut in (["one"], ["一"]) and is_alone)
