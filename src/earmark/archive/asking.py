"""Putting a question to an archive."""

from functools import partial

from earmark.archive import translations
from earmark.archive.store.database import Database
from earmark.core.transcript import Answer
from earmark.questions.question import Question
from earmark.questions.reading import best_answers
from earmark.questions.sources import Searched
from earmark.search.queries import Scope
from earmark.search.ranking import Snapshot


def answers(
    database: Database, snapshot: Snapshot, text: str, scope: Scope, top: int, abstain: bool
) -> list[Answer]:
    question, source = Question.of(text), Searched(snapshot, scope, text)
    return best_answers(
        question, source, top, abstain, partial(translations.for_question, database)
    )
