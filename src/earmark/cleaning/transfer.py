"""Languages with no labelled speech, to which the network transfers what it knows.

Only what can lose nothing is cut: a hesitation, a pet word between commas, and words that are
said again at once, letter for letter.
"""

import re
from collections.abc import Sequence

from earmark.cleaning.features import FILLER, KEEP, REPAIR, parts
from earmark.cleaning.guards import is_name, proposed, runs
from earmark.core.arrays import Floats
from earmark.text.number_words import number_words
from earmark.text.sentences import ends_sentence

# "Um" is a word in German and Portuguese, "eh" in German and "em" in Portuguese.
HESITATIONS = {
    language: re.compile(f"{sounds}|u+h+m*|h+m+|m{{3,}}")
    for language, sounds in {
        "de": "[äö]+h+m*|e+h+m+",
        "es": "e+h+m*|e+m{2,}",
        "fr": "e+u+h+m*|he+u+m*|hu+m+",
        "pt": "a+h+[mn]+|ã+h+|hã+|[eé]+h+|é{2,}|hu+m+",
        "ru": "э+(-э+)*м*|м{3,}|м(-м)+|а(-а)+|хм+",
    }.items()
}
# "Ben" is a name.
PET_WORDS = frozenset(
    "ben bah Bah este pues Pues tipo Tipo né ну Ну типа короче Короче значит".split()
)


def transferred(words: Sequence[str], chances: Floats, language: str) -> list[int]:
    labels = proposed(chances)
    for at, label in enumerate(labels):
        if _hesitates(words, at, language):
            labels[at] = FILLER
        elif label == FILLER and not _is_pet_word(words, at):
            labels[at] = KEEP
    for run in reversed(list(runs(labels))):
        stop = run.stop
        for start in reversed(run):
            if labels[start] == FILLER and stop == start + 1:
                stop = start
            elif _is_said_again(words, range(start, stop), labels, language):
                labels[start:stop], stop = [REPAIR] * (stop - start), start
        labels[run.start : stop] = [KEEP if n == REPAIR else n for n in labels[run.start : stop]]
    return labels


def _hesitates(words: Sequence[str], at: int, language: str) -> bool:
    _, core, after, _ = parts(words[at])
    if not HESITATIONS[language].fullmatch(core.lower()) or "?" in after:
        return False
    is_abbreviation = len(core) == 1 and after.startswith(".") and not after.startswith("..")
    return not is_abbreviation and ("," in after or not is_name(words, at))


def _is_pet_word(words: Sequence[str], at: int) -> bool:
    opens = not at or words[at - 1].endswith(",") or ends_sentence(words[at - 1])
    return opens and words[at].endswith(",") and words[at][:-1] in PET_WORDS


def _is_said_again(words: Sequence[str], cut: range, labels: Sequence[int], language: str) -> bool:
    ahead = range(cut.stop, min(cut.stop + 4 * len(cut) + 4, len(words)))
    then = [at for at in ahead if labels[at] == KEEP]
    said, again = ([parts(words[at]).core.lower() for at in places] for places in (cut, then))
    if len(again) < len(said) or any(ends_sentence(words[at].replace("...", "")) for at in cut):
        return False
    if words[cut[-1]].endswith("-") and again[len(said) - 1].startswith(said[-1]):
        said[-1] = again[len(said) - 1]
    if said != again[: len(said)] or all(is_name(words, at) for at in then[: len(said)]):
        return False
    # "One" is also "a", unless a number is next to it.
    values = [_value(words[at], language) for at in cut]
    around = [_value(words[at], language) for at in (cut.start - 1, *then[1:2]) if at >= 0]
    return None in values or (values == [1] and around.count(None) == len(around))


def _value(word: str, language: str) -> int | None:
    form = parts(word).form
    reading = number_words(language).read(f"{form} ")
    return 0 if form[0].isdigit() else reading.value if reading else None
