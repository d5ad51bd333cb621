"""What is read for an answer, and what comes of it."""

from dataclasses import dataclass

from earmark.text.excerpt import Excerpt


@dataclass(frozen=True)
class Candidate:
    """Words that may be the answer. `odds` are the log-odds that they are."""

    excerpt: Excerpt
    first: int
    last: int
    text: str
    odds: float
    translation: str | None = None
    english: str | None = None

    def overlaps(self, other: "Candidate") -> bool:
        together = self.excerpt.recording == other.excerpt.recording
        return together and self.first < other.last and other.first < self.last
