"""What stays whatever the network says: a repair goes only if the words show that it is one."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from earmark.cleaning import vocabulary as known
from earmark.cleaning.features import FAR, FILLER, KEEP, REPAIR, parts
from earmark.cleaning.fillers import form_before, is_capitalised, is_meant
from earmark.text.phonemes import listed
from earmark.text.sentences import ends_sentence

# A repair may have so many more words than what it replaces.
LONGER_BY = 2
# So many different letters in a row spell something.
SPELLED = 3


class _Said(NamedTuple):
    """The word that runs into a repair, its words, the fillers after it, and what stays next."""

    before: str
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
    is_punctuated = any(parts(word).after.strip("-") for word in words)
    for at, label in enumerate(labels):
        if label == FILLER or (label == REPAIR and forms[at] in known.HESITATIONS):
            is_half = at and safe[at - 1] == KEEP and forms[at - 1] + forms[at] in known.PET_PHRASES
            safe[at] = KEEP if is_half or is_meant(words, forms, at, is_punctuated) else label
        elif label == KEEP and forms[at] in known.NEVER_DOUBLED and words[at].isalpha():
            safe[at] = REPAIR if "".join(words[at + 1 : at + 2]) == words[at].lower() else KEEP
    for at in _spelled(forms):
        safe[at] = KEEP
    # From the end, so that each repair is compared with what really stays.
    for run in reversed(list(runs(safe))):
        if places := [at for at in run if safe[at] == REPAIR]:
            ahead = [n for n in range(run.stop, min(run.stop + FAR, len(words))) if safe[n] == KEEP]
            stop = next((at for at in ahead if parts(words[at]).after), len(words))
            following = [at for at in ahead if at <= stop][: len(places) + LONGER_BY]
            said = _Said(
                form_before(words, forms, places[0]),
                places,
                [forms[at] for at in places],
                forms[places[-1] + 1 : run.stop],
                following,
                [forms[at] for at in following],
            )
            if not (following and _is_repair(words, said)):
                for at in places:
                    safe[at] = FILLER if forms[at] in known.HESITATIONS else KEEP
    return safe


def _spelled(forms: Sequence[str]) -> Iterator[int]:
    """The letters of a word that is spelled out, none of which is a stumble: T U R N E R."""

    def is_letter(at: int) -> bool:
        return len(forms[at]) == 1 and forms[at].isascii() and forms[at].isalpha()

    for are_letters, run in groupby(range(len(forms)), is_letter):
        places = list(run)
        if are_letters and len({forms[at] for at in places}) >= SPELLED:
            yield from places


def _is_repair(words: Sequence[str], said: _Said) -> bool:
    before, first = said.before, said.cut[0]
    is_mid_word = (before + first) in known.PET_PHRASES or (
        known.is_number(before) and known.is_number(first)
    )
    if (is_mid_word or before in known.NEGATIONS) and first != said.then[0]:
        return False
    return _is_corrected(words, said) or _is_asked_anew(said) or _is_said_again(words, said)


def _is_asked_anew(said: _Said) -> bool:
    """A question that is dropped after a few words, and a hesitation, for another."""
    begun = [form for form in said.cut if form not in known.CUE_WORDS]
    is_unfinished = len(begun) < len(said.cut + said.between) and 0 < len(begun) <= 3
    return is_unfinished and begun[0] in known.ASKING and not known.ASKING.isdisjoint(said.then[:2])


def _is_scrap(form: str) -> bool:
    """The start of a word that was broken off."""
    is_short = len(form) < 3 or (len(form) < 5 and not listed(form))
    return form.isascii() and form.isalpha() and is_short


def _is_corrected(words: Sequence[str], said: _Said) -> bool:
    """Whether it ends in a cue. One that is also an ordinary word needs another sign."""
    if cues := list(known.CUE.finditer(f" {' '.join(said.cut + said.between)} ", 1)):
        rest = cues[-1].string[cues[-1].end() :].split()
        is_apology = known.APOLOGY.search(" ".join(said.cut + said.then[:1]))
        is_set_off = bool(parts(words[said.places[-1]]).after)
        if known.AFTER_A_CUE.issuperset(rest) and (not is_apology or (is_set_off and not rest)):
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
        or (is_capitalised(words, last) and is_capitalised(words, right))
    )


def _is_said_again(words: Sequence[str], said: _Said) -> bool:
    """With no cue, nothing of substance may be lost: I lost my house, I lost my job."""
    before, places, cut, between, _, then = said
    if len(cut) > 2 and any(ends_sentence(words[at].replace("...", "")) for at in places):
        return False
    if all(map(known.is_number, cut)):
        return _is_number_stammered(before, cut, then)
    lost = [at for at, form in zip(places, cut, strict=True) if not _comes_again(form, then)]
    if not all(_is_slight(words, at) for at in lost) or _is_figure_of_speech(words, said):
        return False
    # A hesitation or a broken word marks the place where the speaker stopped.
    if between or words[places[-1]].endswith("-") or known.HESITATIONS.intersection(cut):
        return True
    # A phrase that ends in its object is whole: they voted for me, for real.
    ends_in_object = lost[-1:] == places[-1:] and cut[-1] in known.OBJECTS and len(cut) > 1
    if ends_in_object or (then[0] in known.OBJECTS and not then[0].startswith(cut[0])):
        return False
    if then[0].startswith(cut[0]) or then[0] in cut:
        return True
    if known.LIGHT.issuperset(cut):
        return then[0] in known.LIGHT or (len(lost) < len(cut) and not cut[0].isascii())
    return not parts(words[places[-1]]).after


def _comes_again(form: str, then: Sequence[str]) -> bool:
    if form in known.NEGATIONS:
        return not known.NEGATIONS.isdisjoint(then)
    return form in then if known.is_number(form) else any(t.startswith(form) for t in then)


def _is_slight(words: Sequence[str], at: int) -> bool:
    form = parts(words[at]).form
    if known.negates_or_counts(form):
        return False
    is_broken = words[at].endswith("-") or (_is_scrap(form) and not is_capitalised(words, at))
    return is_broken or form in known.LIGHT or form in known.HESITATIONS


def _is_figure_of_speech(words: Sequence[str], said: _Said) -> bool:
    """Very, very; Walla Walla; door to door; worse and worse and worse."""
    first, forms = said.places[0], [said.before, *said.cut, *said.then[:2]]
    if set(said.cut) == {said.then[0]}:
        is_name = is_capitalised(words, first) and words[first].isalpha()
        return said.cut[0] in known.DOUBLES or (is_name and said.cut[0] not in known.LIGHT)
    return any(
        one == other and middle in known.JOINING and one not in known.LIGHT
        for one, middle, other in zip(forms, forms[1:], forms[2:], strict=False)
    )


def _is_number_stammered(before: str, cut: list[str], then: list[str]) -> bool:
    """Numbers that follow one another may be one long number, even with a hesitation between."""
    if cut != then[: len(cut)]:
        return False
    is_alone = not any(map(known.is_number, [before, *then[1:2]]))
    return not known.CHINESE_AMOUNTS.isdisjoint(cut) or (cut in (["one"], ["一"]) and is_alone)
