"""Closing the gaps that cuts leave: punctuation, capitals and spaces."""

import re
from collections.abc import Sequence

from earmark.cleaning.features import FILLER, KEEP, parts
from earmark.cleaning.guards import runs
from earmark.core.words import separator
from earmark.text.sentences import ends_sentence
from earmark.text.terms import FUNCTION_WORDS

COMMAS = ",，"
_PAIRS = dict(zip('"“‘«([「『（《', '"”’»)]」』）》', strict=True))
# No comma belongs after the first of these, or before the second.
_LEADS_ON = FUNCTION_WORDS | set("i we you but so if because my our your im just like".split())
_FOLLOWS_ON = frozenset(
    "a an the to of in on at for with from by about that is was are were".split()
)
_DETERMINERS = frozenset("a an the my our his her their".split())
_NEVER_LAST = frozenset("a an the my our your their and or but because".split())
_STANDS_ALONE = frozenset("yes yeah no okay ok right now however anyway first then there".split())
# In Chinese these end a clause, and the comma after them is the clause's.
_PARTICLES = frozenset("呐呢吧嘛呀啦啊哈嘞话")


def mended(words: Sequence[str], labels: Sequence[int], language: str = "") -> list[str]:
    """Each word as it is written after the cuts, or nothing if it is cut."""
    written = [word if label == KEEP else "" for word, label in zip(words, labels, strict=True)]
    for run in runs(labels):
        cut = [words[at] for at in run]
        before = written[run.start - 1] if run.start else ""
        after = written[run.stop] if run.stop < len(words) else ""
        opens = not before or ends_sentence(before) or bool(parts(cut[0]).before)
        opening, closing = _unpaired(cut)
        if before:
            is_filler = labels[run.stop - 1] == FILLER
            is_listed = run.start > 1 and parts(words[run.start - 2]).form in _DETERMINERS
            coming = parts(after).form
            is_listed &= coming in _DETERMINERS and before[-1] in COMMAS
            ended = before if is_listed else _ended(before, cut[-1], after, is_filler)
            if language and after and cut[-1].endswith(",") and _leads_on(before):
                ended = ended.rstrip(",")
            written[run.start - 1] = ended + closing
        if after:
            if parts(cut[0]).core[:1].isupper() and (opens or before.endswith(":")):
                after = _capitalised(after)
            elif before and not ends_sentence(written[run.start - 1]) and ends_sentence(cut[-1]):
                after = after.lower() if parts(after).form in FUNCTION_WORDS else after
            written[run.stop] = opening + after
    return written


def _leads_on(word: str) -> bool:
    """In a language whose small words are not listed, their length tells them."""
    return len(parts(word).core) <= 3 and word[0].islower()


def _unpaired(cut: Sequence[str]) -> tuple[str, str]:
    """The quotation marks and brackets that open or close words outside the cut."""
    opening, closing = "", ""
    for word in cut:
        opening += "".join(mark for mark in parts(word).before if mark in _PAIRS or mark in "¿¡")
        for mark in parts(word).after:
            if opening and mark == _PAIRS.get(opening[-1], "?" if opening[-1] == "¿" else "!"):
                opening = opening[:-1]
            elif mark in _PAIRS.values():
                closing += mark
    return opening, closing


def _ended(before: str, last: str, after: str, is_filler: bool) -> str:
    """The word before a cut, with the punctuation that it should have."""
    bare, marks = before.rstrip(COMMAS), parts(last).after
    stop = re.search(r"(?<!\.)[.!?。！？](?!\.)", marks)
    if ends_sentence(before):
        return before
    if stop and (not after or (is_filler and not _runs_on(before, after))):
        return bare.rstrip(";:、.") + ("." if parts(last).form == "know" else stop[0])
    comma = next((mark for mark in marks if mark in COMMAS), None)
    # The stop or the dots of a hesitation inside a sentence stand for no more than a comma.
    if is_filler and after and re.search("[.…]", marks) and before != bare:
        comma = before[-1]
    if not after or not comma:
        return before if after else bare
    own, coming = parts(before), parts(after).form
    if not own.form.isascii():
        return before + comma * (not own.after and parts(last).form in _PARTICLES)
    is_apart = own.form in _STANDS_ALONE or (own.core.istitle() and own.form not in _LEADS_ON)
    return before if is_apart or not (own.form in _LEADS_ON or coming in _FOLLOWS_ON) else bare


def _runs_on(before: str, after: str) -> bool:
    """Whether the sentence goes on, though the recogniser ended it at a hesitation."""
    is_unfinished = parts(before).core in _NEVER_LAST or before.endswith(".")
    return is_unfinished or parts(after).core[:1].islower()


def _capitalised(word: str) -> str:
    before, core, after, _ = parts(word)
    return before + core[:1].upper() + core[1:] + after if core.islower() else word


def rewritten(text: str, spans: Sequence[tuple[int, int]], written: Sequence[str]) -> str:
    """`text` with the words at these spans replaced. Line breaks and other marks stay."""
    pieces: list[str] = []
    gaps: list[str] = []
    reached = 0
    for (start, end), word in zip(spans, written, strict=True):
        gaps.append(text[reached:start])
        reached = end
        if word:
            pieces += [_closed(gaps, pieces[-1] if pieces else "", word), word]
            gaps = []
    return "".join([*pieces, _closed([*gaps, text[reached:]], pieces[-1] if pieces else "", "")])


def _closed(gaps: list[str], before: str, after: str) -> str:
    """One gap in place of those around words that were cut."""
    if len(gaps) == 1:
        return gaps[0]
    widest = max(gaps, key=lambda gap: (gap.count("\n"), len(gap.strip())))
    if others := [gap for gap in gaps if re.search(r"[^\s,，、.…。—–-]|\n\s*-", gap)]:
        joined = re.sub(" +", " ", "".join(others))
        return joined.rstrip(" ") + widest if "\n" in widest and widest not in others else joined
    if not before:
        return gaps[0] if after else ""
    if not after:
        return gaps[-1]
    return widest if widest.strip(" ") or all(gaps) else separator(before, after)
