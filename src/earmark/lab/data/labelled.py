"""Text with fillers and repairs labelled: by token, in pairs, or in the paper's notation."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from earmark.cleaning.features import FILLER, KEEP, REPAIR, parts
from earmark.cleaning.transfer import HESITATIONS
from earmark.core.errors import InputError
from earmark.core.files import read_text
from earmark.core.words import HAN, split

_NOTATION = re.compile(r"([{}\[\]+])")
LONGEST_PAIR = 200
CERTAIN = {KEEP: (1, 0, 0), FILLER: (0, 1, 0), REPAIR: (0, 0, 1)}
T = TypeVar("T")


class Example(NamedTuple):
    """Words as Earmark splits them, each with its chance of each label."""

    words: Sequence[str]
    chances: Sequence[Sequence[float]]
    language: str = ""

    @classmethod
    def of(cls, speech: Sequence[tuple[str, int]], language: str = "") -> "Example":
        return cls([word for word, _ in speech], [CERTAIN[label] for _, label in speech], language)

    @property
    def labels(self) -> list[int]:
        return [list(chances).index(max(chances)) for chances in self.chances]


class Labelled(NamedTuple):
    """`original` is the fluent side of a pair, which has no labels if deletion cannot reach it.

    `chances` is a teacher's opinion of each token. English and Mandarin need no `language`.
    """

    tokens: Sequence[str]
    labels: Sequence[int] | None
    original: str | None = None
    chances: Sequence[Sequence[float]] | None = None
    language: str = ""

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
                found.append(from_notation(line))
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
    chances, language = entry.get("chances"), entry.get("language", "")
    if chances and [len(one) for one in chances] != [3] * len(tokens):
        raise ValueError("each token needs three chances")
    return Labelled(tokens, labels, None, chances, language if language in HESITATIONS else "")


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


def from_notation(line: str) -> Labelled:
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


def read_training_data(paths: Sequence[Path]) -> list[Example]:
    found = [by_word(entry) for path in paths for entry in read_labelled(path) if entry.labels]
    if not any(any(example.labels) for example in found):
        raise InputError("Nothing is marked for removal. Write {um} and [the + the] in the text.")
    return [example for example in found if example.words]


def by_word(entry: Labelled) -> Example:
    chances = entry.chances or [CERTAIN[label] for label in entry.labels or ()]
    space = len(entry.space)
    marks = [c for t, c in zip(entry.tokens, chances, strict=True) for _ in range(len(t) + space)]
    found = _marked_words(entry.text, marks)
    return Example([word for word, _ in found], [mark for _, mark in found], entry.language)


def _marked_words(text: str, marks: Sequence[T]) -> list[tuple[str, T]]:
    """Each word, with the label that its first letter has in `marks`."""
    return [
        (word[0], marks[word.start() + len(parts(word[0]).before)])
        for word in split(text)
        if parts(word[0]).form
    ]
