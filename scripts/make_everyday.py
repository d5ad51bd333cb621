"""List the words that a SQuAD file has in lower case, which are therefore not just names."""

import gzip
import re
import sys
from collections import Counter
from pathlib import Path

from earmark.lab.data.squad import read_squad
from earmark.text.everyday import EVERYDAY

paragraphs = read_squad(Path(sys.argv[1]))
counts = Counter(word for p in paragraphs for word in re.findall(r"\w+", p.text))
words = [
    word
    for word, count in sorted(counts.items())
    if re.fullmatch("[a-z]+", word) and count >= max(2, counts[word.title()] / 20)
]
EVERYDAY.write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))
