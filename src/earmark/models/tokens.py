"""Text as the tokens of an encoder. Four models have one tokenizer, which takes 250 MB."""

import hashlib
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from earmark.models.runtime import loaded

_first_copies: dict[bytes, str] = {}
_load = loaded(Tokenizer.from_file)


class Splitter:
    def __init__(self, folder: Path, most: int) -> None:
        path = folder / "tokenizer.json"
        digest = hashlib.sha256(path.read_bytes()).digest()
        self._tokenizer, self._most = _load(_first_copies.setdefault(digest, str(path))), most

    def __call__(self, text: str, second: str | None = None) -> Encoding:
        """At most `most` tokens. The rest of a lone text is in `overflowing`."""
        tokenizer, texts = self._tokenizer, [text] if second is None else [text, second]
        room = self._most - tokenizer.num_special_tokens_to_add(second is not None)
        parts = [tokenizer.encode(own, add_special_tokens=False) for own in texts]
        # The shorter of two may keep up to half.
        for number, part in enumerate(sorted(parts, key=len)):
            part.truncate(room // (len(parts) - number))
            room -= len(part)
        encoding: Encoding = tokenizer.post_process(parts[0], parts[1] if parts[1:] else None)
        return encoding
