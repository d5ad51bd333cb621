"""Where every term, number and date of a transcript lies, so that they can be counted exactly.

Archives store these, so a change to what is listed here needs a migration.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.core.transcript import Transcript
from earmark.text.dates import dates
from earmark.text.numerals import Numeral, numerals
from earmark.text.sentences import transcript_sentences
from earmark.text.tokens import Token, tokens

# Rows of the first term and the one after the last, in order.
Spans = NDArray[np.integer]
NOWHERE: Spans = np.empty((0, 2), np.intp)
KINDS = ("amount", "date")
# Follows a term that may be part of a name.
CAPITAL = "^"


def number_entry(number: Numeral, language: str, unit: str = "") -> str:
    """Each language has its own, since one's "due" or "on" is another's 2 or 10."""
    return f"#{number.value.normalize():f}{'th' * number.is_ordinal}{unit} {language} "


class Concordance(NamedTuple):
    """An entry is a term, a number or a kind, then a space and what else is known of it."""

    # The entries in order, each between line breaks.
    vocabulary: bytes
    # For each number or kind, and then for each term, where its entry is in the vocabulary.
    entries: NDArray[np.unsignedinteger]
    # The terms that each number or kind covers.
    covered: Spans
    # Rows of a term, and how far the numbers of words are ahead of those of terms from there on.
    leads: NDArray[np.integer]
    # The word that begins each sentence, and each speaker's turn. Then comes the number of words.
    sentences: NDArray[np.integer]
    turns: NDArray[np.integer]
    languages: tuple[str, ...]

    @classmethod
    def of(cls, transcript: Transcript) -> "Concordance":
        written = [word.text for word in transcript.words]
        segments = [segment for segment in transcript.segments for _ in segment.words]
        has_capitals = transcript.text != transcript.text.lower()
        starts, said, found, languages = [], list[Token](), [], set()
        for first, last in transcript_sentences(transcript):
            starts.append(first)
            language = segments[first].language or transcript.language or "en"
            own = tokens(written[first:last], first)
            found += [(e, len(said) + a, len(said) + b) for e, a, b in _numbered(own, language)]
            said += own
            languages.add(language)
        listed = [entry for entry, _, _ in found]
        listed += [
            f"{t.term} {CAPITAL * (not has_capitals or not t.written.islower())}" for t in said
        ]
        vocabulary = sorted(set(listed))
        sizes = accumulate((len(entry.encode()) + 1 for entry in vocabulary), initial=0)
        places = dict(zip(vocabulary, sizes, strict=False))
        packed = "\n".join(["", *vocabulary, ""]).encode()
        leads = np.array([token.word for token in said], np.intp) - np.arange(len(said))
        changes = np.flatnonzero(np.diff(leads, prepend=leads[:1] - 1))
        turns = [n for n, (a, b) in enumerate(pairwise(segments), 1) if a.speaker != b.speaker]
        return cls(
            packed,
            np.array([places[entry] for entry in listed], entry_type(packed)),
            np.array([span for _, *span in found], np.intp).reshape(-1, 2),
            np.column_stack([changes, leads[changes]]),
            np.array([*starts, len(written)]),
            np.array([0, *turns, len(written)]),
            tuple(sorted(languages)),
        )

    def spans(self, opening: str) -> Spans:
        """Those of the entries that begin so."""
        wanted = f"\n{opening}".encode()
        first = last = self.vocabulary.find(wanted)
        if first < 0:
            return NOWHERE
        while self.vocabulary.startswith(wanted, last):
            last = self.vocabulary.index(b"\n", last + 1)
        is_term = opening[0] not in "#@"
        own = self.entries[len(self.covered) :] if is_term else self.entries[: len(self.covered)]
        # Entries before the first wrap around to large numbers.
        (found,) = (own - first < last - first).nonzero()
        return as_spans(found, found + 1) if is_term else self.covered[found]

    def words(self, spans: Spans) -> Spans:
        """The same, as ranges of words."""
        found: Spans = spans + self.leads[:, 1][_parts_holding(self.leads[:, 0], spans)]
        return found

    def sentences_of(self, words: Spans) -> Spans:
        """The numbers of the sentences that each range of words begins and ends in."""
        return _parts_holding(self.sentences, words)

    def are_in_one_turn(self, words: Spans) -> NDArray[np.bool_]:
        turns = _parts_holding(self.turns, words)
        found: NDArray[np.bool_] = turns[:, 0] == turns[:, 1]
        return found


def as_spans(firsts: NDArray[np.integer], lasts: NDArray[np.integer]) -> Spans:
    # Held by columns, since NumPy is slow over many short rows.
    return np.array([firsts, lasts]).T


def _parts_holding(starts: NDArray[np.integer], spans: Spans) -> Spans:
    later = starts[1:].astype(np.intp)
    return as_spans(later.searchsorted(spans[:, 0], "right"), later.searchsorted(spans[:, 1]))


def entry_type(vocabulary: bytes) -> str:
    return "<u2" if len(vocabulary) < 2**16 else "<u4"


def _numbered(said: Sequence[Token], language: str) -> Iterator[tuple[str, int, int]]:
    """The entries of a sentence's numbers and dates, each with its tokens."""
    numbers = list(numerals(said, language))
    days = dates(said, numbers, language)
    yield from (("@date ", *span) for span in days)
    for number in numbers:
        form = "digits" if number.form == "digits" else ""
        is_in_date = any(first < number.last and number.first < last for first, last in days)
        yield number_entry(number, language) + form, number.first, number.last
        if number.unit:
            yield number_entry(number, language, number.unit) + form, number.first, number.end
        if own := number.coefficient:
            yield number_entry(own, language) + form, own.first, own.last
        if is_in_date and number.is_ordinal:
            yield number_entry(number._replace(is_ordinal=False), language) + form, *number[:2]
        if not is_in_date and _is_amount(said, number):
            yield "@amount ", number.first, number.end


def _is_amount(said: Sequence[Token], number: Numeral) -> bool:
    """The word for one is as often an article or a pronoun, and "COVID-19" is a name."""
    is_article = number.form == "words" and number.value == 1 and number.last == number.first + 1
    token = said[number.first]
    is_in_name = token.before == "-" and not said[number.first - 1].term.isdecimal()
    return bool(number.unit) or not (number.is_ordinal or is_article or is_in_name)
