"""What is read for an answer, and what comes of it."""

from dataclasses import dataclass

from earmark.answers.passages import Excerpt


@dataclass(frozen=True)
class Window:
    """Words to read. If a search found them, with its score and how far that is from the best."""

    excerpt: Excerpt
    first: int
    last: int
    match: float | None = None
    lag: float = 0.0
    relevance: float | None = None  # the reranker's log-odds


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
