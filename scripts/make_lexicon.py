"""Write the CMU Pronouncing Dictionary, as PocketSphinx ships it, with one letter to a phoneme."""

import gzip
from pathlib import Path

from pocketsphinx import get_model_path

from earmark.lab.data.phones import letters
from earmark.text.phonemes import LEXICON

entries = []
for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text().splitlines():
    word, *phonemes = line.split()
    if word.isalpha():
        entries.append(f"{word} {''.join(map(letters, phonemes))}\n")
LEXICON.write_bytes(gzip.compress("".join(sorted(entries)).encode(), mtime=0))
