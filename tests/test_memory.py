"""Which models stay loaded. The rules are tried on stand-ins, and real ones must be free to go."""

import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import write_audio
from serving import until

import earmark
from earmark.core.sample import sample_audio
from earmark.models import memory, runtime, vectors
from earmark.models.memory import Loaded
from earmark.recognition.networks import parakeet_encoder


class Model:
    def __init__(self, folder):
        # Only the collector can free it.
        self.itself = self


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "LARGE_BYTES", 10)
    for name, size in {"a": 10, "b": 10, "c": 10, "small": 9}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "weights").write_bytes(bytes(size))
    return sorted(tmp_path.iterdir())


def test_idle_models_go_unless_they_are_kept_or_in_use(folders):
    loaded = Loaded()
    idle, kept, used = (weakref.ref(loaded.get(Model, folder)) for folder in folders[:3])
    table, working_with = weakref.ref(loaded.get(Model, "no folder")), used()
    loaded.release_idle(3600)
    with loaded.holding():
        loaded.release_idle(0)
    assert idle()
    loaded.release_idle(0, kept=[folders[1]])
    assert not idle() and kept() and table() and loaded.get(Model, folders[2]) is working_with
    del working_with
    loaded.release_idle(0)
    assert not used()


def test_the_large_model_that_was_used_longest_ago_makes_room_first(folders):
    (a, b, c, small), loaded = folders, Loaded()
    loaded.most_bytes = 25
    models = {folder: weakref.ref(loaded.get(Model, folder)) for folder in (small, a, b)}
    loaded.get(Model, a)
    gone_before = loaded.get(lambda _: {f for f, model in models.items() if not model()}, c)
    assert gone_before == {b}


def test_threads_share_a_model_while_it_is_being_let_go(folders):
    loaded, done = Loaded(), threading.Event()
    model = loaded.get(Model, folders[0])

    def ask():
        return all(loaded.get(Model, folders[0]) is model for _ in iter(done.is_set, True))

    with ThreadPoolExecutor(1) as other:
        asked = other.submit(ask)
        loaded.release_idle(0)
        done.set()
    assert asked.result()


@pytest.mark.parametrize("seconds", [-1, "soon", float("nan")])
def test_an_idle_time_must_be_a_number(seconds):
    with pytest.raises(earmark.EarmarkError, match="from 0 up"):
        earmark.Engine(idle_seconds=seconds)


@pytest.mark.models
def test_an_engine_frees_idle_models_and_loads_them_again():
    engine = earmark.Engine(idle_seconds=0.2)
    model = weakref.ref(engine.run(vectors.load))
    until(lambda: model() is None)
    assert engine.run(vectors.load)("A bridge.").any()


@pytest.mark.models
def test_an_open_archive_does_not_keep_the_speech_model_in_memory(tmp_path):
    engine = earmark.Engine()
    with engine.archive(tmp_path) as archive, engine.active():
        archive.remember_names(["Mara Okafor"])
        archive.hear(write_audio(tmp_path / "a.wav", sample_audio()[: 3 * 16000]))
        model = weakref.ref(parakeet_encoder.load())
        runtime.current().loaded.release_idle(0)
        assert model() is None
