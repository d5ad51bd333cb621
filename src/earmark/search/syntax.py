"""Reading a query for mentions: words, "phrases", OR, brackets, -unwanted, begin* and kind:date."""

import re
from collections import deque
from collections.abc import Callable, Iterable

from earmark.core.errors import InputError
from earmark.search import patterns
from earmark.search.concordance import KINDS
from earmark.search.patterns import Either, Entry, Pattern, Together, Without, one_of
from earmark.search.phrases import PHRASE, QUOTES
from earmark.text.terms import terms

OtherNames = Callable[[str], Iterable[str]]
MOST_BRACKETS = 20
# Keyboards and word processors put dashes in place of a minus, and wide brackets in Chinese.
_BRACKETS = str.maketrans("（）", "()")
_PIECE = re.compile(rf"{PHRASE.pattern}|[(){QUOTES}]|(?<![^\s(])[-−–](?=[^\s)])|[^\s(){QUOTES}]+")
_LONE_DASH = re.compile(r"(?<!\S)[-−–]+(?!\S)")
_NOT = ("NOT", "-", "−", "–")
_OPERATORS = ("OR", "AND", "(", ")", *_NOT)


def literal(text: str) -> str:
    """A query for these words in this order, whatever signs they hold."""
    words = re.sub(rf"[()（）{QUOTES}*:]|(?<!\S)[-−–]+", " ", text).split()
    is_name = len(words) == 1 and words[0] not in _OPERATORS
    return words[0] if is_name else '"{}"'.format(" ".join(words))


def parse(query: str, other_names: OtherNames = lambda _: ()) -> Pattern:
    """`other_names` gives those of a place, as terms with spaces between them."""
    query = _LONE_DASH.sub(" ", query.translate(_BRACKETS))
    found = (match[0] for match in _PIECE.finditer(query))
    pieces = deque(p for p in found if p in _OPERATORS or p in QUOTES or terms(p))
    if pieces.count("(") > MOST_BRACKETS:
        raise InputError(f"The query has over {MOST_BRACKETS} pairs of brackets. Shorten it.")
    pattern = _Parser(pieces, other_names).group()
    if pieces:
        raise InputError("The query closes a bracket that it never opened. Remove it.")
    return pattern


class _Parser:
    def __init__(self, pieces: deque[str], other_names: OtherNames) -> None:
        self._pieces, self._other_names = pieces, other_names

    def group(self) -> Pattern:
        """Up to a closing bracket. What is unwanted is so in all of the group's choices."""
        choices: list[list[tuple[str, Pattern]]] = [[]]
        unwanted = []
        while self._pieces and self._pieces[0] != ")":
            piece = self._pieces.popleft()
            if piece == "OR":
                choices.append([])
            elif piece in _NOT:
                unwanted.append(self._part(self._pieces.popleft() if self._pieces else ")"))
            elif piece != "AND":
                choices[-1].append((piece, self._part(piece)))
        if len(choices) > 1 and not all(choices):
            raise InputError(
                'OR needs something to look for on each side. For the word, write "or".'
            )
        if not choices[0]:
            raise InputError(
                "The query has nothing to look for. Add a word, as in cholera -vaccine."
            )
        wanted = one_of(Either, map(self._together, choices))
        return Without(wanted, one_of(Either, unwanted)) if unwanted else wanted

    def _together(self, parts: list[tuple[str, Pattern]]) -> Pattern:
        pattern = one_of(Together, (part for _, part in parts))
        text = " ".join(piece for piece, _ in parts)
        is_name = len(parts) > 1 and not re.search(rf"[({QUOTES}*:]", text)
        return self._or_renamed(pattern, text) if is_name else pattern

    def _part(self, piece: str) -> Pattern:
        if piece == "(":
            pattern = self.group()
            if not self._pieces:
                raise InputError("The query opens a bracket that it never closes. Add ).")
            self._pieces.popleft()
            return pattern
        if piece in _OPERATORS:
            raise InputError(
                'NOT needs something to leave out after it. For the word, write "not".'
            )
        if piece in QUOTES:
            raise InputError('The query opens a quotation that it never closes. Add a " to it.')
        if piece.lower().startswith("kind:"):
            if (kind := piece[len("kind:") :].lower().removesuffix("s")) not in KINDS:
                raise InputError(f"There is no {piece}. Write kind:{' or kind:'.join(KINDS)}.")
            return Entry(f"@{kind} ")
        text = piece.strip(QUOTES)
        pattern = patterns.phrase(text, is_open=text.endswith("*"))
        return pattern if text != piece or "*" in text else self._or_renamed(pattern, text)

    def _or_renamed(self, pattern: Pattern, text: str) -> Pattern:
        return one_of(Either, [pattern, *map(patterns.name, self._other_names(text))])
