"""Language codes, and the ways in which people write them."""

from functools import cache

from earmark.text.terms import fold

# The languages that Whisper knows, under its names for them.
_TABLE = """
af Afrikaans; am Amharic; ar Arabic; as Assamese; az Azerbaijani; ba Bashkir; be Belarusian;
bg Bulgarian; bn Bengali; bo Tibetan; br Breton; bs Bosnian; ca Catalan; cs Czech; cy Welsh;
da Danish; de German; el Greek; en English; es Spanish; et Estonian; eu Basque; fa Persian;
fi Finnish; fo Faroese; fr French; gl Galician; gu Gujarati; ha Hausa; haw Hawaiian; he Hebrew;
hi Hindi; hr Croatian; ht Haitian; hu Hungarian; hy Armenian; id Indonesian; is Icelandic;
it Italian; ja Japanese; jv Javanese; ka Georgian; kk Kazakh; km Khmer; kn Kannada; ko Korean;
la Latin; lb Luxembourgish; ln Lingala; lo Lao; lt Lithuanian; lv Latvian; mg Malagasy; mi Maori;
mk Macedonian; ml Malayalam; mn Mongolian; mr Marathi; ms Malay; mt Maltese; my Burmese; ne Nepali;
nl Dutch; nn Nynorsk; no Norwegian; oc Occitan; pa Punjabi; pl Polish; ps Pashto; pt Portuguese;
ro Romanian; ru Russian; sa Sanskrit; sd Sindhi; si Sinhala; sk Slovak; sl Slovenian; sn Shona;
so Somali; sq Albanian; sr Serbian; su Sundanese; sv Swedish; sw Swahili; ta Tamil; te Telugu;
tg Tajik; th Thai; tk Turkmen; tl Tagalog; tr Turkish; tt Tatar; uk Ukrainian; ur Urdu; uz Uzbek;
vi Vietnamese; yi Yiddish; yo Yoruba; yue Cantonese; zh Chinese
"""
NAMES = dict(map(str.split, _TABLE.split(";")))
# Other names, which langcodes lacks or keeps apart.
_ALIASES = """
az Azeri; bn Bangla; ca Valencian; es Castilian; fa Farsi; fa Dari; ht Haitian Creole; jv jw;
my Myanmar; nl Flemish; no nb; ro Moldovan; si Sinhalese; sl Slovene; tl Filipino; tl fil;
zh Mandarin; zh Mandarin Chinese; zh Simplified Chinese; zh Traditional Chinese; zh cmn;
zh 普通话; zh 汉语
"""
_ROWS = (row.strip().split(" ", 1) for row in f"{_TABLE};{_ALIASES}".split(";"))
_CODES = {spelling.lower(): code for code, name in _ROWS for spelling in (code, name)}


@cache
def _autonyms() -> dict[str, str]:
    from langcodes import Language

    return {fold(Language.make(code).autonym()): code for code in NAMES}


def code_of(name: str) -> str | None:
    """From a folded name, in English or in the language itself, or from any ISO 639 code."""
    if name in _CODES or not name:
        return _CODES.get(name)
    from langcodes import standardize_tag, tag_is_valid

    code = _CODES.get(standardize_tag(name)) if tag_is_valid(name) else None
    return code or _autonyms().get(name)
