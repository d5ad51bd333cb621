"""From the network's chances to cuts, with what stays however sure the network is.

A negation, a number or a name goes only if the speaker says it again or takes it back.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from earmark.cleaning import vocabulary as known
from earmark.cleaning.features import FAR, FILLER, KEEP, REPAIR, parts
from earmark.core.arrays import Floats
from earmark.text.phonemes import listed
from earmark.text.sentences import ends_sentence

# The chance at which a word is cut, and that at which something of substance may be lost with it.
# scripts/fit_cleaner_thresholds.py compares settings.
LIKELY, SURE = 0.5, 0.65
# A repair may have so many more words than what it replaces.
LONGER_BY = 2
# So many different letters in a row spell something.
SPELLED = 3
# A bare "no" takes back at most so many words, itself included.
SHORT_SLIP = 4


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


def proposed(chances: Floats) -> list[int]:
    kinds = FILLER + chances[:, FILLER:].argmax(1)
    labels: list[int] = np.where(1 - chances[:, KEEP] > LIKELY, kinds, KEEP).tolist()
    return labels


def guarded(words: Sequence[str], chances: Floats) -> list[int]:
    forms, labels = [parts(word).form for word in words], proposed(chances)
    is_sure = (1 - chances[:, KEEP] > SURE).tolist()
    for at, label in enumerate(labels):
        if label == FILLER and _is_no_filler(words, forms, at, is_sure[at]):
            labels[at] = KEEP
    for at in _spelled(forms):
        labels[at] = KEEP
    # From the end, so that each repair is compared with what really stays.
    for run in reversed(list(runs(labels))):
        places = [at for at in run if labels[at] == REPAIR]
        ahead = [n for n in range(run.stop, min(run.stop + FAR, len(words))) if labels[n] == KEEP]
        stop = next((at for at in ahead if parts(words[at]).after), len(words))
        while places:
            following = [at for at in ahead if at <= stop][: len(places) + LONGER_BY]
            said = _Said(
                _form_before(words, places[0]),
                places,
                [forms[at] for at in places],
                forms[places[-1] + 1 : run.stop],
                following,
                [forms[at] for at in following],
            )
            if following and _is_repair(words, said, [is_sure[at] for at in places]):
                break
            # A cue may come after the correction: on Monday, no, Tuesday, I mean.
            is_cue = not following and known.CUE.fullmatch(f" {' '.join(said.cut)} ")
            if is_cue and REPAIR in labels[max(run.start - FAR, 0) : run.start]:
                break
            # Where a repair begins is what the network knows least, so it is tried shorter.
            count = len(places) if is_sure[places[0]] or not is_sure[places[-1]] else 1
            for at in places[:count]:
                labels[at] = FILLER if forms[at] in known.HESITATIONS else KEEP
            places = places[count:]
    return labels


def is_name(words: Sequence[str], at: int) -> bool:
    """Whether it has a capital where no rule of writing asks for one."""
    core, opens = parts(words[at]).core, not at or ends_sentence(words[at - 1])
    if core.isupper() and len(core) > 1:
        return not all(word.isupper() for word in words[max(at - 1, 0) : at + 2])
    return core[:1].isupper() and not opens and core.split("'")[0].split("’")[0] != "I"


def _form_before(words: Sequence[str], at: int) -> str:
    """The word that runs into this one, with no punctuation between."""
    return parts(words[at - 1]).form if at and not parts(words[at - 1]).after else ""


def _is_no_filler(words: Sequence[str], forms: Sequence[str], at: int, is_sure: bool) -> bool:
    form, own, after = forms[at], parts(words[at]), "".join(forms[at + 1 : at + 2])
    if known.negates_or_counts(form) or (is_name(words, at) and "," not in own.after):
        return True
    # Five oh five, and five mm.
    follows_number = known.is_number(_form_before(words, at))
    if form == "oh" and not own.after:
        return known.is_number(after) or (follows_number and after == "oh")
    if form == "mm" and follows_number:
        return True
    # An answer by itself is a yes.
    if form in ("嗯", "mm") and (not at or ends_sentence(words[at - 1])):
        return ends_sentence(words[at])
    # German has "Er" and "um", in a sentence or quotation too short to be told from English.
    if (own.before or own.core == "Er") and not own.after and after not in known.LIGHT:
        return form in ("er", "um")
    return not is_sure and form not in known.HESITATIONS and form not in known.LIGHT


def _spelled(forms: Sequence[str]) -> Iterator[int]:
    """The letters of a word that is spelled out, none of which is a stumble: T U R N E R."""

    def is_letter(at: int) -> bool:
        return len(forms[at]) == 1 and forms[at].isascii() and forms[at].isalpha()

    for are_letters, run in groupby(range(len(forms)), is_letter):
        places = list(run)
        if are_letters and len({forms[at] for at in places}) >= SPELLED:
            yield from places


def _is_repair(words: Sequence[str], said: _Said, is_sure: Sequence[bool]) -> bool:
    before, places, cut, _, _, then = said
    if all(map(known.is_number, cut)):
        return _is_number_stammered(before, cut, then)
    if cut == then[:1] and is_name(words, places[0]) and words[places[0]].isalpha():
        return cut[0] in known.LIGHT  # Walla Walla
    if cut[0] in known.NEGATIONS and len(cut) == 1:
        return then[0] in known.NEGATIONS
    lost = [at for at, form in zip(places, cut, strict=True) if not _comes_again(form, then)]
    # Half of a number would be left, or a negation would reach another word.
    leans_back = cut[0] != then[0] and (
        before in known.NEGATIONS or (known.is_number(before) and known.is_number(cut[0]))
    )
    mostly_sure = 2 * sum(is_sure) > len(is_sure)
    if leans_back or any(_is_protected(words, at) for at in lost):
        is_mended = _is_taken_back(words, said) or _is_mended_question(words, said, is_sure)
        return mostly_sure and is_mended
    is_whole = len(cut) > 2 and any(ends_sentence(words[at].replace("...", "")) for at in places)
    substance = [at for at in lost if not _is_slight(words[at])]
    if not substance and not is_whole:
        return True
    # A clause that reaches its comma, with no sign of a slip, was meant: I lost my job, I lost...
    is_finished = is_whole or any(words[at].endswith((",", "，", ";")) for at in substance)
    # So was a typed question that only looks like one: Who decides who gets to speak?
    is_finished |= cut[0].isascii() and _is_in_question(words, places[-1])
    is_flagged = _hesitates(said) or _is_taken_back(words, said) or _is_asked_anew(words, said)
    return mostly_sure and (is_flagged or not is_finished)


def _comes_again(form: str, then: Sequence[str]) -> bool:
    if form in known.NEGATIONS:
        return not known.NEGATIONS.isdisjoint(then)
    return form in then if known.is_number(form) else any(t.startswith(form) for t in then)


def _is_protected(words: Sequence[str], at: int) -> bool:
    form = parts(words[at]).form
    return known.negates_or_counts(form) or (is_name(words, at) and not _is_slight(words[at]))


def _is_slight(word: str) -> bool:
    """A small word, a hesitation, or the start of a word that was broken off."""
    _, core, after, form = parts(word)
    is_scrap = core.isascii() and core.islower() and (len(form) < 3 or not listed(form))
    is_broken = after == "-" or (is_scrap and len(form) < 5)
    return is_broken or form in known.LIGHT or form in known.HESITATIONS


def _is_taken_back(words: Sequence[str], said: _Said) -> bool:
    """Whether a cue follows the slip. A lone "no" may be meant: a fee when no data is sent."""
    if cue := known.CUE.search(f" {' '.join(said.cut + said.between)} ", 1):
        is_set_off = any(words[at].endswith(",") for at in said.places) or _hesitates(said)
        if cue[1] not in known.WEAK_CUES or is_set_off or {"or", "no"} & {*said.cut}:
            return True
    if "no" not in said.cut[1:]:
        return False
    last, right = said.places[-1], said.following[0]
    if said.cut[-1] != "no":
        return all(map(_is_slight, said.cut[len(said.cut) - said.cut[::-1].index("no") :]))
    return (
        said.cut[-2] in (*known.HESITATIONS, "no", "or")
        or bool(said.between or parts(words[last]).after)
        or said.then[0] in (*said.cut, *known.LIGHT, *known.ASKING)
        or (_is_protected(words, right) and _is_protected(words, said.places[-2]))
    )


def _hesitates(said: _Said) -> bool:
    return bool(said.between) or not known.HESITATIONS.isdisjoint(said.cut)


def _is_in_question(words: Sequence[str], at: int) -> bool:
    return "?" in next(filter(ends_sentence, words[at:]), "")


def _is_mended_question(words: Sequence[str], said: _Said, is_sure: Sequence[bool]) -> bool:
    """People mend a question with a bare "no" or a hesitation: What colour no shape is it?"""
    if not _is_in_question(words, said.places[-1]) or not all(is_sure):
        return False
    # After a small word it is likely to be meant: Who has no vote?
    is_bare = 1 < len(said.cut) <= SHORT_SLIP and said.cut[-1] == "no"
    is_bare = is_bare and not _is_slight(words[said.places[-2]])
    is_flagged = is_bare or _hesitates(said) or _is_asked_anew(words, said)
    return is_flagged and (known.NEGATIONS - {"no"}).isdisjoint(said.cut)


def _is_asked_anew(words: Sequence[str], said: _Said) -> bool:
    """A question is broken off for another: When did or where did it happen?"""
    is_broken = _is_slight(words[said.places[-1]]) or said.cut[-1] in ("no", *known.WEAK_CUES)
    return is_broken and not any(map(known.ASKING.isdisjoint, (said.cut[:2], said.then[:2])))


def _is_number_stammered(before: str, cut: list[str], then: list[str]) -> bool:
    """Numbers that follow one another may be one long number, even with a hesitation between."""
    if cut != then[: len(cut)]:
        return False
    is_alone = not any(map(known.is_number, [before, *then[1:2]]))
    return not known.CHINESE_AMOUNTS.isdisjoint(cut) or (cut in (["one"], ["一"]) and is_alone)
