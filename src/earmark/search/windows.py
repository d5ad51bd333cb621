"""The words that a search hands to the reader."""

from dataclasses import dataclass

from earmark.text.excerpt import Excerpt


@dataclass(frozen=True)
class Window:
    """Words to read. If a search found them, with its score and how far that is from the best."""

    excerpt: Excerpt
    first: int
    last: int
    match: float | None = None
    lag: float = 0.0
    relevance: float | None = None  # the reranker's log-odds
