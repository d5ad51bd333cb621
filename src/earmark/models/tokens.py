"""Text as the tokens of an encoder. Models that have the same tokenizer share it."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from earmark.models import unigram
from earmark.models.checksums import digest
from earmark.models.runtime import loaded
from earmark.models.unpacked import unpacked

# The library opens a smaller file quickly enough.
LARGE_BYTES = 4_000_000

_first_copies: dict[str, Path] = {}


@loaded
def _load(path: Path) -> tuple[Tokenizer, Callable[[str], Encoding]]:
    """One that adds the special tokens, and a function that gives the others."""
    if path.stat().st_size > LARGE_BYTES and (
        arrays := unpacked(
            f"unigram2-{digest(path)[:12]}",
            lambda: unigram.as_arrays(json.loads(path.read_bytes())),
        )
    ):
        split = unigram.Unigram(arrays)
        return split.rest, split
    tokenizer = Tokenizer.from_file(str(path))
    return tokenizer, partial(tokenizer.encode, add_special_tokens=False)


class Splitter:
    def __init__(self, folder: Path, most: int) -> None:
        path = folder / "tokenizer.json"
        self._tokenizer, self._split = _load(_first_copies.setdefault(digest(path), path))
        self._most = most

    def __call__(self, text: str, second: str | None = None) -> Encoding:
        """At most `most` tokens. The rest of a lone text is in `overflowing`."""
        tokenizer, texts = self._tokenizer, [text] if second is None else [text, second]
        room = self._most - tokenizer.num_special_tokens_to_add(second is not None)
        parts = [self._split(own) for own in texts]
        # The shorter of two may keep up to half.
        for number, part in enumerate(sorted(parts, key=len)):
            part.truncate(room // (len(parts) - number))
            room -= len(part)
        encoding: Encoding = tokenizer.post_process(parts[0], parts[1] if parts[1:] else None)
        return encoding
