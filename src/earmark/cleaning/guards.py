"""What stays whatever the network says, because cutting it could change the meaning."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from earmark.cleaning.features import FAR, FILLER, KEEP, REPAIR, parts
from earmark.text.everyday import is_everyday
from earmark.text.numbers import NUMBER_WORDS
from earmark.text.phonemes import listed
from earmark.text.words import ends_sentence

HESITATIONS = frozenset(
    "uh um er erm uhm umm uhh ummm err ah oh eh mm hm hmm ugh 嗯 呃 啊 哦".split()
)
_NEGATIONS = frozenset(
    """no not never none nobody nothing nowhere neither nor nope without cannot cant dont doesnt
    didnt isnt arent wasnt werent wont wouldnt couldnt shouldnt havent hasnt hadnt aint mustnt uhuh
    不 没 别 无 未 非 否 勿""".split()
)
_CHINESE_NUMBERS = frozenset("零〇一幺二两三四五六七八九十百千万亿")
# No string of digits holds these.
_CHINESE_AMOUNTS = frozenset("两十百千万亿")
# These also mean "a" or "someone", and are stammered like any such word.
_ONES = ("one", "一")
# Said twice on purpose.
_DOUBLES = frozenset("had very many long much far big bye".split())
_CUE = re.compile(
    r" (nope|sorry|wait|rather|mean|meant|scratch|actually|instead|oops|whoops|correction"
    r"|make that|excuse me|pardon|or (uh|um|er)|不 对|不 是|错|应 该 是|我 是 说) "
)
_AFTER_NO = HESITATIONS | set("no not i tell make just or and but wow".split())


def runs(labels: Sequence[int]) -> Iterator[range]:
    """Each unbroken stretch that is cut."""
    for is_cut, run in groupby(range(len(labels)), lambda at: labels[at] != KEEP):
        if is_cut:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def guarded(words: Sequence[str], labels: Sequence[int]) -> list[int]:
    forms, safe = [parts(word).form for word in words], list(labels)
    for at, label in enumerate(labels):
        if (label == FILLER or forms[at] in HESITATIONS) and _is_no_filler(words, forms, at):
            safe[at] = KEEP
    for run in runs(labels):
        repair = [at for at in run if safe[at] == REPAIR]
        if repair and not _may_go(words, forms, safe, repair):
            for at in repair:
                safe[at] = KEEP
    return safe


def _is_number(form: str) -> bool:
    return form in NUMBER_WORDS or form in _CHINESE_NUMBERS or form[:1].isdigit()


def _is_capitalised(words: Sequence[str], at: int) -> bool:
    """Where no rule of writing asks for it."""
    core, opens = parts(words[at]).core, not at or ends_sentence(words[at - 1])
    if core.isupper() and len(core) > 1:
        return not all(word.isupper() for word in words[max(at - 1, 0) : at + 2])
    return core[:1].isupper() and not opens and not re.match(r"I\b", core)


def _is_no_filler(words: Sequence[str], forms: Sequence[str], at: int) -> bool:
    form, before, after = forms[at], "".join(forms[at - 1 : at]), "".join(forms[at + 1 : at + 2])
    if form in ("oh", "mm"):
        # Five oh five, and five mm.
        is_joined = not parts(words[at - 1]).after and _is_number(before)
        return is_joined and (form == "mm" or _is_number(after) or after == "oh")
    is_name = _is_capitalised(words, at) and (
        words[at].isupper() or (not parts(words[at]).after and _starts_a_name(words, at + 1))
    )
    return form in _NEGATIONS or (_is_number(form) and form not in _ONES) or is_name


def _starts_a_name(words: Sequence[str], at: int) -> bool:
    return at < len(words) and words[at].istitle() and not is_everyday(words[at])


def _is_name(words: Sequence[str], at: int) -> bool:
    form = parts(words[at]).form
    if not form.isascii() or form in HESITATIONS or words[at].endswith("-"):
        return False
    if is_everyday(form) or is_everyday(parts(words[at]).core):
        return _is_capitalised(words, at)
    # A short scrap that is in no dictionary is a broken word.
    return _is_capitalised(words, at) or len(form) > 4 or (len(form) > 2 and bool(listed(form)))


def _may_go(
    words: Sequence[str], forms: Sequence[str], labels: Sequence[int], repair: list[int]
) -> bool:
    first, last = repair[0], repair[-1]
    said = [forms[at] for at in repair]
    ahead = range(last + 1, min(last + 1 + FAR, len(forms)))
    then = [forms[at] for at in ahead if labels[at] == KEEP][: len(said) + 6]
    if not then:
        return False
    if len(set(said)) == 1 and said[0] in _DOUBLES and then[0] == said[0]:
        return False
    if set(said) == {"no"}:
        return False
    end = next((at for at in ahead if labels[at] == KEEP), last + 1)
    # "No" before a noun is no cue: we had no food.
    is_retracted = any(
        forms[at] == "no" and (at == last or parts(words[at]).after or forms[at + 1] in _AFTER_NO)
        for at in repair[1:]
    )
    if is_retracted or _CUE.search(f" {' '.join(forms[first + 1 : end])} "):
        return True
    if all(map(_is_number, said)):
        return _is_number_replaced(forms, labels, repair)
    for at in repair:
        form = forms[at]
        if any(later.startswith(form) if len(form) > 2 else later == form for later in then):
            continue
        if form in _NEGATIONS:
            is_replaced = not _NEGATIONS.isdisjoint(then)
        elif _is_number(form):
            is_replaced = form in _ONES or any(map(_is_number, then))
        else:
            is_replaced = not _is_name(words, at) or any(
                later[:3] == form[:3] for later in then if len(later) > 2
            )
        if not is_replaced:
            return False
    return True


def _is_number_replaced(forms: Sequence[str], labels: Sequence[int], repair: list[int]) -> bool:
    """Digits that follow one another may be one long number, even with a hesitation between."""
    said, end = [forms[at] for at in repair], repair[-1] + 1
    if not _CHINESE_AMOUNTS.isdisjoint(said) and said == forms[end : end + len(said)]:
        return True
    if len(repair) > 1 or forms[repair[0]] not in _ONES:
        return False
    (at,) = repair
    around = [
        forms[n] for n in range(max(at - 1, 0), min(at + 4, len(forms))) if labels[n] != FILLER
    ]
    return sum(map(_is_number, around)) <= 2 and around.count(forms[at]) == 2
