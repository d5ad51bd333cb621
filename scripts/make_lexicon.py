"""Write the CMU Pronouncing Dictionary, as PocketSphinx ships it, with one letter to a phoneme."""

import gzip
from pathlib import Path

from pocketsphinx import get_model_path

from earmark.text.phonemes import LEXICON

# The rest are their own first letter.
LETTERS = dict(
    pair.split("=")
    for pair in "AA=o AE=a AH=u AO=o AW=W AY=I CH=C DH=D EH=e ER=ur EY=A IH=i IY=E NG=N OW=O OY=Y "
    "SH=S TH=T UH=U UW=U ZH=Z".split()
)

entries = []
for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text().splitlines():
    word, *phonemes = line.split()
    if word.isalpha():
        entries.append(f"{word} {''.join(LETTERS.get(p, p[0].lower()) for p in phonemes)}\n")
LEXICON.write_bytes(gzip.compress("".join(sorted(entries)).encode(), mtime=0))
