"""A question, with what is known of it before anything is searched."""

from dataclasses import dataclass

from earmark.models import vectors
from earmark.models.text_language import is_english
from earmark.questions import shapes
from earmark.questions.shapes import Shape
from earmark.questions.subjects import Subject, subjects_of


@dataclass(frozen=True)
class Question:
    """`chances` has the probability that it wants each shape of answer."""

    text: str
    in_english: bool
    chances: dict[Shape, float]
    subjects: list[Subject]

    @classmethod
    def of(cls, text: str) -> "Question":
        in_english = is_english(text)
        chances = shapes.load()(text, vectors.load()(text))
        return cls(text, in_english, chances, subjects_of(text, in_english))

    @property
    def shape(self) -> Shape:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def with_mark(self) -> str:
        """The reader was trained on questions that end in a question mark."""
        return self.text if self.text[-1] in "?？؟" else f"{self.text.rstrip('.')}?"
