"""The kinds of word that the cleaner's guards speak of, with no case or apostrophes."""

import re

from earmark.text.numbers import NUMBER_WORDS
from earmark.text.terms import FUNCTION_WORDS

HESITATIONS = frozenset(
    "uh um er erm uhm umm uhh ummm err ah ahh oh eh mm hm hmm ugh 嗯 呃 啊 哦".split()
)
NEGATIONS = frozenset(
    """no not never none nobody nothing nowhere neither nor nope without cannot cant dont doesnt
    didnt isnt arent wasnt werent wont wouldnt couldnt shouldnt havent hasnt hadnt aint mustnt uhuh
    不 没 别 无 未 非 否 勿""".split()
)
ASKING = frozenset("what when where which who whom whose why how 什 么 啥 怎 谁 哪".split())
# Words that a speaker may drop on starting again, with nothing lost.
LIGHT = (FUNCTION_WORDS - ASKING) | frozenset(
    """i im ive id ill we weve were you youre youve your my our me him them us but so if because am
    will thats theres theyre theyve hes shes just some all like get got go going gonna think well
    yeah okay now""".split()
).union("我你他她它们这那个种些就是的了在有也都还又很把被给跟和对要会能去说一然后但因为所以其实")
# These take back what was just said.
CUE = re.compile(
    r" (sorry|oops|whoops|scratch that|excuse me|my bad|i meant?|rather|wait|actually|instead"
    r"|make (that|it)|change that|rephrase|nope|nevermind|should (say|be)|let me (say|ask)"
    r"|tell me|better yet|meant? to (say|ask)|want to know"
    r"|不 对|[啊哦呃] 不|说 错|我 是 说) "
)
# These are more often plain words.
WEAK_CUES = frozenset(("actually", "instead", "make that", "make it"))
# No string of digits holds these.
CHINESE_AMOUNTS = frozenset("两十百千万亿")
_CHINESE_NUMBERS = CHINESE_AMOUNTS.union("零〇一幺二三四五六七八九")


def is_number(form: str) -> bool:
    return form in NUMBER_WORDS or form in _CHINESE_NUMBERS or form[:1].isdigit()


def negates_or_counts(form: str) -> bool:
    """一 is left out, as it is also "a"."""
    return form in NEGATIONS or (is_number(form) and form != "一")
