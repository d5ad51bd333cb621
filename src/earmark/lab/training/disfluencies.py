"""Making fluent text stumble, and writing it as different recognisers would."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from earmark.cleaning.features import FILLER, KEEP, REPAIR, parts
from earmark.core.words import HAN
from earmark.text.numbers import NUMBER_WORDS
from earmark.text.sentences import ends_sentence
from earmark.text.terms import FUNCTION_WORDS

Speech = list[tuple[str, int]]

# Where a transcriber heard the speaker break off.
BREAK = "—"
_HAN = re.compile(f"[{HAN}]")
HESITATIONS = ["uh"] * 6 + ["um"] * 4 + ["er", "erm", "uhm", "umm", "ah"]
MARKERS = ["you know"] * 5 + ["I mean"]
OPENERS = ["well"] * 4 + ["oh", "oh", "I mean", "you know", "you know", "oh well"]
CUES = [
    "no",
    "no",
    "no",
    "sorry",
    "no wait",
    "I mean",
    "or rather",
    "no sorry",
    "uh no",
    "sorry I mean",
]
CHINESE_FILLERS = ["嗯"] * 4 + ["呃"] * 4 + ["额", "啊", "那个", "就是"]
CHINESE_CUES = ["不对", "哦不对", "啊不是", "不对是", "说错了是", "呃不对"]
# Words that a speaker starts on and trades for one another.
FAMILIES = [
    family.split()
    for family in (
        "i i'm i've i'd i'll we you",
        "it it's that that's there there's this they",
        "he he's she she's they they're we we're you you're",
        "a an the this that some my our their",
        "in on at to for with of from",
        "is was are were has have had",
        "can could will would don't didn't can't",
        "and but or so because if when",
        "我 你 他 她 它 这 那",
    )
]
SORTS = [
    sort.split()
    for sort in (
        "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
        "January February March April June July August September October November December",
        "two three four five six seven eight nine ten twelve fifteen twenty thirty forty fifty",
        "二 三 四 五 六 七 八 九",
    )
]
# Said twice on purpose.
STRESSED = {"very", "really", "many", "long", "much", "far", "big"}
NO_REPEAT = STRESSED | NUMBER_WORDS | {"had", "no"}


def is_chinese(words: Sequence[str]) -> bool:
    return any(map(_HAN.search, words))


def _bound_pairs(texts: Sequence[Sequence[str]]) -> set[str]:
    """Chinese characters that are so often together that they are a word, and not broken into."""
    forms = [[parts(word).form for word in words] for words in texts if is_chinese(words)]
    single = Counter(form for text in forms for form in text)
    double = Counter(pair for text in forms for pair in pairwise(text))
    return {a + b for (a, b), n in double.items() if n > 1 and n * n > single[a] * single[b] / 400}


class Stumbler:
    def __init__(self, fluent: Sequence[Sequence[str]], chance: random.Random) -> None:
        self._chance = chance
        self._openings: dict[bool, list[Sequence[str]]] = defaultdict(list)
        self._followers: dict[str, list[str]] = defaultdict(list)
        self._names = []
        for words in fluent:
            said = [parts(word) for word in words]
            if len(words) > 4 and any(said[0].form in family for family in FAMILIES):
                self._openings[is_chinese(words)].append([word.core for word in said[:4]])
            for first, second in pairwise(said):
                self._followers[first.form].append(second.core)
                if second.core.istitle() and len(second.core) > 3:
                    self._names.append(second.core)
        self._bound = _bound_pairs(fluent)
        self._kin = {word: family for family in reversed(FAMILIES) for word in family}
        self._sorts = {word.lower(): sort for sort in SORTS for word in sort}

    def __call__(self, words: Sequence[str]) -> Speech:
        chance, chinese = self._chance, is_chinese(words)
        rate, speech = chance.choice((0.02, 0.04, 0.08)), Speech()
        for at, word in enumerate(words):
            form, opens = parts(word).form, not at or ends_sentence(words[at - 1])
            ease = 4 if opens else 1.5 if form in self._kin or form in FUNCTION_WORDS else 0.6
            ease *= not at or words[at - 1] + form not in self._bound
            if opens and not chinese and chance.random() < 0.08:
                speech += self._said(chance.choice(OPENERS), FILLER)
            if chance.random() < rate * ease * (0.2 if chinese else 0.5):
                speech += self._filler(chinese)
            place = len(speech)
            if self._sorts.get(form, self._names) and chance.random() < self._slips(word, opens):
                speech += self._correction(word, chinese)
                if (
                    at
                    and speech[place - 1] == (words[at - 1].strip(",.?"), KEEP)
                    and chance.random() < 0.35
                ):
                    # The word before is said again: on Monday, no, on Tuesday.
                    speech[place - 1] = speech[place - 1][0], REPAIR
                    speech.append((words[at - 1], KEEP))
            elif form in STRESSED and chance.random() < 0.15:
                speech += self._said(parts(word).core, KEEP)
            else:
                hurdle = rate * ease
                while chance.random() < hurdle:
                    speech += self._false_start(words[at : at + 6], opens, chinese)
                    hurdle = 0.18
            speech.append((word, KEEP))
        if not chinese and chance.random() < 0.05:
            speech += self._said(chance.choice(("uh", "you know")), FILLER)
        return speech

    def _said(self, text: str, label: int, often: float = 0.6) -> Speech:
        words = list(text) if _HAN.match(text) else text.split()
        return self._paused(words, label, often)

    def _paused(self, words: list[str], label: int, often: float) -> Speech:
        if self._chance.random() < often:
            words[-1] += "，" if is_chinese(words) else ","
        return [(word, label) for word in words]

    def _filler(self, chinese: bool) -> Speech:
        choices = CHINESE_FILLERS if chinese else HESITATIONS + MARKERS
        return self._said(self._chance.choice(choices), FILLER)

    def _slips(self, word: str, opens: bool) -> float:
        _, core, _, form = parts(word)
        if form in self._sorts or form.isdecimal():
            return 0.4 if core.istitle() and not opens else 0.1
        return 0.015 * (core.istitle() and len(core) > 3 and not opens)

    def _correction(self, word: str, chinese: bool) -> Speech:
        chance, form = self._chance, parts(word).form
        wrong = chance.choice(self._sorts.get(form, self._names))
        wrong = str(chance.randrange(2, 2000)) if form.isdecimal() else wrong
        cue = chance.choice(CHINESE_CUES if chinese else CUES)
        often = chance.choice((0.2, 1, 1))
        return self._said(wrong, REPAIR, often) + self._said(cue, REPAIR, often)

    def _false_start(self, coming: Sequence[str], opens: bool, chinese: bool) -> Speech:
        chance = self._chance
        count = chance.choices(
            range(1, 7), (40, 30, 14, 8, 5, 3) if chinese else (52, 25, 12, 6, 3, 2)
        )
        said = [parts(word).core for word in coming[: count[0]]]
        kind, last = chance.random(), parts(said[-1]).form
        if any(map(ends_sentence, coming[: len(said) - 1])):
            return []
        if kind < 0.14 and last.isascii() and last.isalpha() and len(last) > 2:
            said[-1] = said[-1][: chance.randint(1, min(len(last) - 1, 5))] + chance.choice("-- ")
            said[-1] = said[-1].strip()
        elif kind < 0.28 and (kin := [n for n, w in enumerate(said) if parts(w).form in self._kin]):
            at = chance.choice(kin)
            said[at] = chance.choice(self._kin[parts(said[at]).form])
        elif kind < 0.42 and last in self._followers:
            said = self._gone_on(said, chance.choice((1, 1, 1, 2, 3)))
        elif kind < 0.52 and opens and self._openings[chinese]:
            said = list(chance.choice(self._openings[chinese])[: chance.randint(1, 3)])
        elif kind > 0.92 and len(said) > 2:
            # The speaker goes back to put something in: we left, we all left.
            at = chance.randrange(1, len(said) - 1)
            del said[at : min(at + 1 + chinese, len(said) - 1)]
        elif all(parts(word).form in NO_REPEAT or word.isdecimal() for word in said):
            return []
        stumble = self._paused(said, REPAIR, 0 if said[-1].endswith("-") else 0.25)
        return stumble + (self._filler(chinese) if chance.random() < 0.18 else [])

    def _gone_on(self, said: list[str], count: int) -> list[str]:
        for _ in range(count):
            if followers := self._followers.get(parts(said[-1]).form):
                said = [*said, self._chance.choice(followers)]
        return said


def restyled(words: Sequence[str], chance: random.Random) -> list[str]:
    """As it is, or with no punctuation, or with no case either. A broken word keeps its hyphen."""
    style = chance.random()
    if style > (0.25 if is_chinese(words) else 0.5):
        return list(words)
    bare = [parts(word).core + "-" * word.endswith("-") for word in words]
    return [word.lower() for word in bare] if style > 0.05 else bare
