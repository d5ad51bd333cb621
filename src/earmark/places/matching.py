"""The places that a mention may mean, across scripts, endings and misheard spellings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein, Prefix

from earmark.places.atlas import WELL_KNOWN, Atlas, Entry, Place, key_of
from earmark.text.features import romanised
from earmark.text.sounds import respelled, sounds

# How far each kind of match is trusted, against a place's main name as it is spelled.
OTHER_NAME, OTHER_SCRIPT, INFLECTED, SAME_SOUND, NEAR = 0.2, 0.02, 0.15, 0.01, 0.001
# "Kandy district" is about Kandy, but Butte County is nowhere near Butte.
WRONG_KIND = 0.002
# Turkish is not among these, as it sets a name's endings off with an apostrophe.
INFLECTING = frozenset("az be bg bs cs et fi hr hu kk lt lv mk pl ru sk sl sr uk uz".split())
# In Latin letters: what a name may lose from its end, and what it may gain.
_LOST = re.compile("[aeoyi]?|[iy]?[aeiu]|a[iy]a|o[iy]?e|[iyo][iy]|[aiu]s")
_GAINED = re.compile(
    "[iy]?[aeiouy]|[aeoiuy][iy][iyue]?|u[iy]u|[iy]?[aeoiuy](mi?|k?h|ch|v)|[oe](go|vi)"
    "|n|ss?[at]?|st[a]?|ll?[aet]?|b[aeo][nl]|[dgq][ae]n?|ning|[oy]?je"
)
MOST_ENDING, SHORTEST_STEM, SHORTEST_MISHEARD = 4, 3, 5
_GENERIC = {
    kind: re.compile(rf"^(?:{words})(?: of| de| du)? | (?:{words})$")
    for kind, words in {
        "province": r"province|state|region|governorate|prefecture|department|provincia|estado|"
        r"oblast|област\w+|провинци\w+|штат\w*|кра[ийяею]|eyaleti\w*|ili|省|州|自 治 区|ولاية",
        "town": r"city|town|village|ciudad|ville|город\w*|сел[оае]|sehri\w*|市|镇|村|مدينة",
        "area": r"islands?|остров\w*|adas\w+|岛",
        "district": r"district|county|township|zone|woreda|раион\w*|ilcesi\w*|县|区|地 区",
        "": r"the|(?:north|south|east|west)+ern|(?:north|south)(?:east|west)|"
        r"(?:north|south) (?:east|west)|"
        r"central|greater|downtown",
    }.items()
}
_SHORTENED = {"st": "saint", "ft": "fort", "mt": "mount"}

Matches = dict[Place, float]


def matches(atlas: Atlas, mention: str, language: str | None) -> Matches:
    """How well each place's name fits, from 0 to 1."""
    key = key_of(re.sub(r"(?<=\w{3})['’][a-zçğıöşü]*$", "", mention))
    long = " ".join(_SHORTENED.get(word, word) for word in key.split())
    found = _best(
        entry for form in {key_of(mention), key, long} for entry in _spelled(atlas, form, language)
    )
    # Arabic writes "in" and "to" as a part of the name.
    if not found and re.match("[بلو]...", key):
        found = matches(atlas, key[1:], None)
    for kind, generic in _GENERIC.items():
        if (bare := generic.sub("", key)) != key and max(found.values(), default=0) < OTHER_NAME:
            found = found | _best(
                (place, fit * (1 if kind in ("", place.kind) else WRONG_KIND))
                for place, fit in matches(atlas, bare, language).items()
            )
    return found


def with_generic(text: str, end: int) -> int:
    """Where a mention ends if "state" or "county" follows it."""
    following = re.match(
        r"(?i) (state|province|county|district|region|governorate)\b(?! [a-z]+s\b)", text[end:]
    )
    return end + following.end() if following else end


def _best(fits: Iterable[tuple[Place, float]]) -> Matches:
    return dict(sorted(fits, key=lambda entry: entry[1]))


def _worth(entry: Entry) -> float:
    # A town's main name is in Latin letters, so its names in other scripts are as good.
    return 1 if entry.is_main or not entry.key.isascii() else OTHER_NAME


def _spelled(atlas: Atlas, key: str, language: str | None) -> Iterator[tuple[Place, float]]:
    for entry in atlas.entries("latin = ?", romanised(key)):
        is_same = entry.key.replace(" ", "") == key.replace(" ", "")
        # Many short names in other scripts share their letters by chance.
        if is_same or len(entry.latin) >= SHORTEST_MISHEARD:
            yield entry.place, _worth(entry) * (1 if is_same else OTHER_SCRIPT)
    if language in INFLECTING and len(key) > SHORTEST_STEM:
        pattern = " ".join(f"{_stem(word)}*" for word in key.split())
        start = _stem(key.split()[0])
        condition = "key BETWEEN ? AND ? AND key GLOB ?"
        for entry in atlas.entries(condition, start, f"{start}\U0010ffff", pattern):
            if _is_inflected(key, entry.key):
                yield entry.place, _worth(entry) * INFLECTED


def _stem(word: str) -> str:
    return word[: max(len(word) - MOST_ENDING, SHORTEST_STEM)]


def _is_inflected(said: str, name: str) -> bool:
    """Whether the two differ, and only by case endings."""

    def fits(word: str, own: str) -> bool:
        longest = Prefix.similarity(word, own)
        return word == own or any(
            _LOST.fullmatch(romanised(own[stem:])) and _GAINED.fullmatch(romanised(word[stem:]))
            for stem in range(max(longest - 1, SHORTEST_STEM), longest + 1)
        )

    words, owns = said.split(), name.split()
    return said != name and len(words) == len(owns) and all(map(fits, words, owns))


def misheard(key: str, spellings: Sequence[str]) -> dict[str, float]:
    """The romanised names that are close to this one, each with its fit."""
    latin = romanised(key)
    if len(latin) < SHORTEST_MISHEARD:
        return {}
    close = process.extract(
        latin, spellings, scorer=Levenshtein.distance, score_cutoff=len(latin) // 3, limit=50
    )
    found = {}
    for name, distance, _ in close:
        apart = min(distance, Levenshtein.distance(respelled(name), respelled(latin)))
        if sounds([name]) == sounds([latin]) and apart <= len(latin) / 5:
            found[name] = SAME_SOUND
        elif apart <= max(len(latin), len(name)) / 6:
            found[name] = NEAR
    return found


def near_matches(atlas: Atlas, mention: str, countries: Iterable[str]) -> Matches:
    """Among well-known places, and all those of some countries."""
    found: Matches = defaultdict(float)
    for country in [None, *countries]:
        for latin, fit in misheard(key_of(mention), atlas.spellings(country)).items():
            for entry in atlas.entries("latin = ?", latin):
                place = entry.place
                if place.country == country or place.size >= WELL_KNOWN:
                    found[place] = max(found[place], fit * (1 if entry.is_main else OTHER_NAME))
    return found


def inflects(said: str, name: str, language: str | None) -> bool:
    return language in INFLECTING and _is_inflected(said, name)
