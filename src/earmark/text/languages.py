"""Language codes, and the ways in which people write them."""

from earmark.text.terms import fold

# ISO 639 code, then the English name, then other names that are accepted.
_TABLE = """
af Afrikaans; am Amharic amh; ar Arabic ara العربية; as Assamese; az Azerbaijani Azeri;
ba Bashkir; be Belarusian; bg Bulgarian bul български; bn Bengali Bangla; bo Tibetan;
br Breton; bs Bosnian; ca Catalan Valencian; cs Czech ces čeština; cy Welsh;
da Danish dan dansk; de German deu ger Deutsch; el Greek ell ελληνικά; en English eng;
es Spanish spa español Castilian; et Estonian est eesti; eu Basque;
fa Persian Farsi Dari; fi Finnish fin suomi; fo Faroese; fr French fra fre français;
gl Galician; gu Gujarati; ha Hausa; haw Hawaiian; he Hebrew iw; hi Hindi hin;
hr Croatian hrv hrvatski; ht Haitian Haitian_Creole; hu Hungarian hun magyar;
hy Armenian; id Indonesian; is Icelandic; it Italian ita italiano; ja Japanese jpn 日本語;
jv Javanese jw; ka Georgian; kk Kazakh; km Khmer; kn Kannada; ko Korean kor 한국어;
la Latin; lb Luxembourgish; ln Lingala; lo Lao; lt Lithuanian lit lietuvių;
lv Latvian lav latviešu; mg Malagasy; mi Maori; mk Macedonian; ml Malayalam;
mn Mongolian; mr Marathi; ms Malay; mt Maltese mlt Malti; my Burmese Myanmar; ne Nepali;
nl Dutch nld Nederlands Flemish; nn Nynorsk; no Norwegian nb norsk; oc Occitan;
pa Punjabi; pl Polish pol polski; ps Pashto; pt Portuguese por português;
ro Romanian ron română Moldovan; ru Russian rus русский; sa Sanskrit; sd Sindhi;
si Sinhala Sinhalese; sk Slovak slk slovenčina; sl Slovenian slv Slovene slovenščina;
sn Shona; so Somali; sq Albanian; sr Serbian; su Sundanese; sv Swedish swe svenska;
sw Swahili Kiswahili; ta Tamil; te Telugu; tg Tajik; th Thai; tk Turkmen;
tl Tagalog Filipino fil; tr Turkish tur Türkçe; tt Tatar; uk Ukrainian ukr українська;
ur Urdu; uz Uzbek; vi Vietnamese; yi Yiddish; yo Yoruba; yue Cantonese 粵語 粤语;
zh Chinese Mandarin Mandarin_Chinese Simplified_Chinese Traditional_Chinese zho cmn 中文 普通话 汉语
"""
_ROWS = [row.split() for row in _TABLE.split(";")]
NAMES = {code: name for code, name, *_ in _ROWS}
CODES = {fold(name).replace("_", " "): row[0] for row in _ROWS for name in row}
