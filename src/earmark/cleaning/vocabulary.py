"""The kinds of word that the cleaner's rules speak of, with no case or apostrophes."""

import re

from earmark.text.numbers import NUMBER_WORDS
from earmark.text.terms import FUNCTION_WORDS

HESITATIONS = frozenset(
    "uh um er erm uhm umm uhh ummm err ah oh eh mm hm hmm ugh 嗯 呃 啊 哦".split()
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
OBJECTS = frozenset("me him us them".split())
# Said twice on purpose.
DOUBLES = frozenset("had very many long much far big bye no her".split())
NEVER_DOUBLED = frozenset("the and but we they".split())
# Between two copies of a word, these make a phrase: door to door.
JOINING = frozenset("to by and or after for on of 来 对 又".split())
# Fillers only as a part of these phrases.
NEVER_ALONE = frozenset("是的个")
PET_PHRASES = frozenset("就是 的话 么的 啥的 那个 这个 一个 是说 真的".split())
# After these, "you know" and "well" mean what they say.
BEFORE_LITERAL = {
    "know": "do did dont didnt as would".split(),
    "well": "the a our their as very pretty quite not".split(),
}
STARTS_A_CLAUSE = HESITATIONS | frozenset(
    """i im ive id ill we weve were you youre he hes she shes they theyre it its thats there theres
    and but so because if maybe yeah yes okay well like lets""".split()
)
# These take back what was just said. Some do so only at times, and others only go with them.
CUE = re.compile(
    r" (sorry|oops|whoops|scratch that|excuse me|i meant?|or rather|no wait"
    r"|(or|no) make that|no change that|rephrase|no let me ask"
    r"|不 对|[啊哦呃] 不|说 错|我 是 说)(?= )"
)
WEAK_CUES = frozenset("no nope wait rather actually instead".split())
CUE_WORDS = (
    WEAK_CUES | HESITATIONS | frozenset("or but well not that i tell me wow just make it".split())
)
AFTER_A_CUE = (CUE_WORDS | LIGHT | {"want", "know", "ask", "say"}) - {"一"}
APOLOGY = re.compile(r"\b(was|am|im|is|so|very) sorry|sorry (to|for|about|that)\b")
# No string of digits holds these.
CHINESE_AMOUNTS = frozenset("两十百千万亿")
_CHINESE_NUMBERS = CHINESE_AMOUNTS.union("零〇一幺二三四五六七八九")


def is_number(form: str) -> bool:
    return form in NUMBER_WORDS or form in _CHINESE_NUMBERS or form[:1].isdigit()


def negates_or_counts(form: str) -> bool:
    """一 is left out, as it is also "a"."""
    return form in NEGATIONS or (is_number(form) and form != "一")
