"""Recognising a spoken question with the help of what the archive says about its subject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from earmark.archive import naming
from earmark.archive.store import names, records
from earmark.archive.store.database import Database
from earmark.audio.decode import Audio
from earmark.core.errors import InputError
from earmark.entities.targets import is_mentioned, key_terms, with_target
from earmark.formats.name_lists import Name
from earmark.models.text_language import is_english
from earmark.pipeline.stages import Input, Options, process
from earmark.recognition.decoding.biasing import UNBIASED, Biasing
from earmark.recognition.decoding.question_model import fusion
from earmark.search.ranking import Snapshot
from earmark.text.terms import terms

LONGEST_SECONDS = 120
MOST_PASSAGES = 100
# Only so many passages are checked for the target's sound, or searched for names that may be it.
CHECKED_BY_SOUND, TAGGED = 20, 8
# The passages nearest to the first pass join the model too.
NEAREST = 8
# The commonest names bias the decoder, and the rest are matched by sound afterwards.
MOST_EXPECTED = 20_000


@dataclass(frozen=True)
class SpokenQuestions:
    database: Database
    searched: Callable[[Callable[[Snapshot], list[str]]], list[str]]

    def question(self, path: Path, about: str | None, biasing: Biasing | None = None) -> str:
        """A first pass finds passages and the target; the same encoding is then decoded again."""
        biasing = biasing or Biasing(encodings={})
        with self.database.reading() as connection:
            listed = names.listed(connection)
        first = self.recognise(path, biasing, [*listed, *([Name(about)] if about else [])])
        nearest = self._passages(first, NEAREST)
        targets = [about] if about else self._targets(first, nearest[:TAGGED])
        topic = dict.fromkeys([*nearest, *(self.mentioning(targets[0]) if targets else ())])
        model = partial(fusion, passages=list(topic), wording=is_english(first))
        second = self.recognise(path, biasing.with_source(model), [*listed, *map(Name, targets)])
        return with_target(second, about) if about else second

    def name(self, path: Path, known: Sequence[Name]) -> str:
        return self.recognise(path, UNBIASED, known[:MOST_EXPECTED])

    def recognise(self, path: Path, biasing: Biasing, expected: Sequence[Name] = ()) -> str:
        with Audio(path) as audio:
            if (audio.expected_seconds or 0) > LONGEST_SECONDS:
                raise InputError(
                    f"{path} is too long for a question. Keep it to {LONGEST_SECONDS} s."
                )
        with self.database.reading() as connection:
            languages = records.languages(connection)
        # English is asked about other languages, but not the other way round.
        language = "en" if languages == {"en"} else None
        (result,) = process([Input(path)], Options(language, expected, biasing=biasing))
        if not terms(text := result.checked().text):
            raise InputError(
                f"No words were heard in {path.name}. Check the microphone and ask again."
            )
        return text

    def mentioning(self, target: str) -> list[str]:
        wanted = key_terms(target)
        return [
            text
            for place, text in enumerate(self._passages(target, MOST_PASSAGES))
            if wanted.intersection(terms(text))
            or (place < CHECKED_BY_SOUND and is_mentioned(target, text))
        ]

    def _passages(self, query: str, count: int) -> list[str]:
        def texts(snapshot: Snapshot) -> list[str]:
            best = islice(snapshot.rank(query, None), count)
            with self.database.reading():
                return [snapshot.excerpt(p).text(p.first, p.last) for p in best]

        return self.searched(texts)

    def _targets(self, question: str, passages: list[str]) -> list[str]:
        """The names in these passages that the question seems to say, the fullest first."""
        said = set(terms(question))
        found = dict.fromkeys(name for (name, _), _ in naming.mentions_in(passages).most_common())
        near = [name for name in found if is_mentioned(name, question)]
        return sorted(
            near,
            key=lambda name: (
                bool(key_terms(name) & said) and not key_terms(name) <= said,
                -len(name),
            ),
        )
