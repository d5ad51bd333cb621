"""Which models a server keeps in memory. Those that answer questions always stay."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path

from earmark.cleaning import labeller
from earmark.core.errors import EarmarkError
from earmark.models import runtime, vectors
from earmark.models.catalogue import READER, RERANKER, TAGGER, VECTORS
from earmark.models.store import location, precision
from earmark.questions import reader
from earmark.search import cross_encoder

IDLE_SECONDS = 15
# On disk: Parakeet with any one other speech model.
MOST_BYTES = 1_700_000_000


@contextmanager
def keeping_models() -> Iterator[None]:
    # Otherwise the collector walks through all the modules each time a long transcript is read.
    gc.freeze()
    loaded, kept = runtime.current().loaded, set[Path]()
    # On a GPU, or in a wider precision, a model takes seconds to load again.
    loads_quickly = runtime.device() == "cpu" and precision(is_speech=True) == "int8"
    seconds = runtime.idle_seconds(IDLE_SECONDS if loads_quickly else 0)
    loaded.most_bytes = MOST_BYTES if seconds and loads_quickly else None
    stop = loaded.watch(seconds, kept) if seconds else threading.Event()
    threading.Thread(target=copy_context().run, args=[_load, kept], daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        loaded.most_bytes = None


def _load(kept: set[Path]) -> None:
    """So that the first question is as quick as the rest. A failure comes again with it."""
    with suppress(EarmarkError):
        kept.update(map(location, (VECTORS, RERANKER, READER, TAGGER)))
        vectors.load()
        cross_encoder.load(RERANKER)
        reader.load()
        labeller.load()
