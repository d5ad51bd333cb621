"""Opening a command's models on a second core, while the first imports the rest of its code."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import copy_context

from earmark.core.errors import EarmarkError
from earmark.models.catalogue import PARAKEET, READER, RERANKER, TAGGER, VECTORS, Model
from earmark.models.checksums import is_intact
from earmark.models.runtime import device, thread_count
from earmark.models.store import location

Loaders = Mapping[Model, Callable[[], object]]


def for_speech() -> Loaders:
    from earmark.recognition.networks import parakeet

    # A GPU may have to be checked first, which the command itself reports.
    return {PARAKEET: parakeet.load} if device() == "cpu" else {}


def for_search() -> Loaders:
    from earmark.models import vectors
    from earmark.search import cross_encoder

    return {VECTORS: vectors.load, RERANKER: lambda: cross_encoder.load(RERANKER)}


def for_questions() -> Loaders:
    from earmark.entities import tagger
    from earmark.questions import reader

    # The reader is needed last, but it takes as long as all the rest.
    return {READER: reader.load, TAGGER: tagger.load, **for_search()}


def preload(loaders: Loaders) -> None:
    """The command may turn out not to need one, so none is downloaded, and no failure is told."""

    def load_each() -> None:
        for model, load in loaders.items():
            with suppress(EarmarkError):
                if is_intact(location(model)):
                    load()

    if thread_count() > 1:
        threading.Thread(target=copy_context().run, args=[load_each], name="preload").start()
