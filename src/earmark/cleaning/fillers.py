"""Words that look like fillers and are not."""

import re
from collections.abc import Sequence

from earmark.cleaning import vocabulary as known
from earmark.cleaning.features import parts
from earmark.text.everyday import is_everyday
from earmark.text.phonemes import listed
from earmark.text.sentences import ends_sentence

LONGEST_GRUNT = 4
_MARKERS = ("you know", "i mean", "well", "like", "so", "actually")
# Apart from its other half, each of these means what it says: I really mean that.
_HALVES = frozenset(word for marker in _MARKERS if " " in marker for word in marker.split())


def is_capitalised(words: Sequence[str], at: int) -> bool:
    """Where no rule of writing asks for it."""
    core, opens = parts(words[at]).core, not at or ends_sentence(words[at - 1])
    if core.isupper() and len(core) > 1:
        return not all(word.isupper() for word in words[max(at - 1, 0) : at + 2])
    return core[:1].isupper() and not opens and not re.match(r"I\b", core)


def is_meant(words: Sequence[str], forms: Sequence[str], at: int, is_punctuated: bool) -> bool:
    form, own = forms[at], parts(words[at])
    before = form_before(words, forms, at)
    after = "" if own.after else "".join(forms[at + 1 : at + 2])
    if form in known.ASKING or known.negates_or_counts(form):
        return True
    if (
        form in ("嗯", "mm")
        and (not at or ends_sentence(words[at - 1]))
        and ends_sentence(words[at])
    ):
        return True  # a yes
    if not form.isascii():
        if form in known.NEVER_ALONE:
            return known.PET_PHRASES.isdisjoint((before + form, form + after))
        return bool(before or after) if form == "额" else form + after in ("呃逆", "呢子")
    for marker in map(str.split, _MARKERS):
        for first in range(max(at - len(marker) + 1, 0), at + 1):
            if forms[first : first + len(marker)] == marker:
                return _is_literal(words, forms, first, first + len(marker) - 1, is_punctuated)
    if form in _HALVES and form != after:
        return True
    # The network knows nothing of an uncommon word, and may take it for a grunt.
    if len(form) > LONGEST_GRUNT and not is_everyday(own.core) and listed(form):
        return True
    # Five oh five, and five mm.
    if known.is_number(before) and form in ("oh", "mm"):
        return form == "mm" or known.is_number(after) or after == "oh"
    # German has "Er" and "um", in a sentence or quotation too short to be told from English.
    is_foreign = (own.before or own.core == "Er") and after and after not in known.STARTS_A_CLAUSE
    return bool(is_foreign) or (is_capitalised(words, at) and "," not in own.after)


def form_before(words: Sequence[str], forms: Sequence[str], at: int) -> str:
    """The word that runs into this one, with no punctuation between."""
    return forms[at - 1] if at and not parts(words[at - 1]).after else ""


def _is_literal(
    words: Sequence[str], forms: Sequence[str], first: int, last: int, is_punctuated: bool
) -> bool:
    """Punctuation sets a marker off, unless a clause plainly starts after it."""
    if form_before(words, forms, first) in known.BEFORE_LITERAL.get(forms[last], ()):
        return True
    is_set_off = bool(parts(words[last]).after) or last + 1 == len(words)
    return is_punctuated and not is_set_off and forms[last + 1] not in known.STARTS_A_CLAUSE
