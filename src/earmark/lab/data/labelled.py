"""Text with fillers and repairs labelled: by token, in pairs, or in the paper's notation."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from earmark.cleaning.features import FILLER, KEEP, REPAIR, parts
from earmark.core.errors import InputError
from earmark.core.files import read_text
from earmark.core.words import HAN, split

_NOTATION = re.compile(r"([{}\[\]+])")
LONGEST_PAIR = 200


class Labelled(NamedTuple):
    """`original` is the fluent side of a pair, which has no labels if deletion cannot reach it."""

    tokens: Sequence[str]
    labels: Sequence[int] | None
    original: str | None = None

    @property
    def space(self) -> str:
        """What stands between tokens. Mandarin comes by the character, Latin letters too."""
        letters = "".join(self.tokens)
        return "" if len(letters) == len(self.tokens) and re.search(f"[{HAN}]", letters) else " "

    @property
    def text(self) -> str:
        return self.space.join(self.tokens)

    def starts(self) -> list[int]:
        space = len(self.space)
        return list(accumulate((len(token) + space for token in self.tokens[:-1]), initial=0))


def read_labelled(path: Path) -> list[Labelled]:
    found = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if re.match(r'\s*\{\s*"', line):
                found.append(_from_json(json.loads(line)))
            elif line.strip():
                found.append(_from_notation(line))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"Line {number} of {path} is wrong: {cause}. Mend it.") from error
    if not (found := [entry for entry in found if entry.tokens]):
        raise InputError(f"{path} holds no text. Check the file.")
    return found


def _from_json(entry: dict[str, Any]) -> Labelled:
    if "disfluent" in entry:
        tokens, wanted = words_of(entry["disfluent"]), forms_of(entry["original"])
        return Labelled(tokens, _deletions(tokens, wanted), entry["original"])
    tokens, labels = [token.strip() for token in entry["tokens"]], entry["labels"]
    if len(tokens) != len(labels) or not {KEEP, FILLER, REPAIR}.issuperset(labels):
        raise ValueError("each token needs a label of 0, 1 or 2")
    return Labelled(tokens, labels)


def words_of(text: str) -> list[str]:
    return [word[0] for word in split(text) if parts(word[0]).form]


def forms_of(text: str) -> list[str]:
    return [parts(word).form for word in words_of(text)]


def _deletions(tokens: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """The fewest cuts that leave `wanted`. Of two copies of a word, the later stays."""
    if len(tokens) > LONGEST_PAIR:
        raise ValueError(f"a pair may have {LONGEST_PAIR} words at most")

    @cache
    def best(at: int, got: int, cutting: bool) -> tuple[float, tuple[int, ...]]:
        if at == len(tokens):
            return 0 if got == len(wanted) else float("inf"), ()
        cuts, rest = best(at + 1, got, True)
        ways = [(cuts + (not cutting), (REPAIR, *rest))]
        if got < len(wanted) and parts(tokens[at]).form == wanted[got]:
            cuts, rest = best(at + 1, got + 1, False)
            ways.append((cuts, (KEEP, *rest)))
        return min(ways, key=lambda way: way[0])

    cuts, labels = best(0, 0, False)
    return None if cuts == float("inf") else list(labels)


def _from_notation(line: str) -> Labelled:
    """`{filler}` and `[said first + said instead]`, which may nest."""
    open_marks: list[str] = []
    text, labels = "", []
    for piece in _NOTATION.split(line):
        last = open_marks[-1] if open_marks else ""
        if piece in ("{", "["):
            open_marks.append(piece)
        elif piece == "+" and last == "[":
            open_marks[-1] = "+"
        elif piece in ("}", "]"):
            if last != {"}": "{", "]": "+"}[piece]:
                raise ValueError(f"{piece} closes nothing; write {{um}} and [the + the]")
            open_marks.pop()
        else:
            text += piece
            labels += [FILLER if last == "{" else REPAIR if "[" in open_marks else KEEP] * len(
                piece
            )
    if open_marks:
        raise ValueError("a bracket is not closed")
    found = _marked_words(text, labels)
    return Labelled([word for word, _ in found], [label for _, label in found])


def read_training_data(paths: Sequence[Path]) -> list[list[tuple[str, int]]]:
    found = [_by_word(entry) for path in paths for entry in read_labelled(path) if entry.labels]
    if not any(label for words in found for _, label in words):
        raise InputError("Nothing is marked for removal. Write {um} and [the + the] in the text.")
    return list(filter(None, found))


def _by_word(entry: Labelled) -> list[tuple[str, int]]:
    """The words as Earmark splits them, with their labels."""
    marks = [KEEP] * len(entry.text)
    for start, token, label in zip(entry.starts(), entry.tokens, entry.labels or (), strict=False):
        marks[start : start + len(token)] = [label] * len(token)
    return _marked_words(entry.text, marks)


def _marked_words(text: str, marks: Sequence[int]) -> list[tuple[str, int]]:
    """Each word, with the label that its first letter has in `marks`."""
    return [
        (word[0], marks[word.start() + len(parts(word[0]).before)])
        for word in split(text)
        if parts(word[0]).form
    ]
