"""The outcomes of finished work, kept so that an interrupted run can resume."""

import hashlib
from collections.abc import Sequence
from typing import Any, Protocol

# Rows of what JSON can hold.
Outcome = Sequence[Sequence[Any]]


def digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


class Journal(Protocol):
    """The outcomes of the work on one recording. Only the thread that waits for them uses it."""

    def outcomes(self) -> dict[bytes, Outcome]: ...

    def get(self, key: bytes) -> Outcome | None: ...

    def put(self, key: bytes, outcome: Outcome) -> None: ...
