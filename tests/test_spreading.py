"""A large graph changes between one core and all of them, and its results do not."""

import multiprocessing

import numpy as np
import pytest

from earmark import Engine
from earmark.models import runtime, spreading
from earmark.models.graphs.graph import write_graph
from earmark.models.graphs.weights import Dense, Norm
from earmark.models.sessions import Session
from earmark.models.spreading import Cores, Form, large_session

WIDTH = 256
CHANCE = np.random.default_rng(0)
X = CHANCE.standard_normal((90, WIDTH), np.float32)


def describe(g):
    def dense():
        return Dense(CHANCE.standard_normal((WIDTH, WIDTH), np.float32) / 16, X[0])

    x, norm = g.input("x", np.float32, None, WIDTH), Norm(X[1], X[2], 1e-5)
    x = g.attend(*(g.linear(x, dense()) for _ in range(3)), 4)
    return [g.feed_forward(x, norm, dense(), g.silu, dense())]


@pytest.fixture
def graph(tmp_path, monkeypatch, afresh):
    monkeypatch.setattr(spreading, "_cores", Cores())
    # Other tests may be using the cores.
    monkeypatch.setattr(spreading, "LEAST_SHARE", 0)
    monkeypatch.setattr(runtime, "_unfinished", set())
    (tmp_path / "test-int8-graph").mkdir()
    write_graph(path := tmp_path / "test-int8-graph/model.onnx", describe, True)
    with Engine(threads=3).active():
        yield path


def settled(session, form):
    """The results of its calls until it has taken this form, and one more."""
    results = []
    while session.form != form and len(results) < 500:
        results += session(x=X)
    assert session.form == form
    return results + session(x=X)


def test_every_form_gives_the_same_bits(graph, monkeypatch):
    (wanted,), session = Session(graph)(x=X), large_session(graph)
    results = settled(session, Form(3, is_packed=True))
    monkeypatch.setattr(runtime, "is_sharing", lambda: True)
    results += settled(session, Form(1, is_packed=True))
    assert all(np.array_equal(own, wanted) for own in results)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_it_and_let_it_go(graph):
    sessions = [large_session(graph)]
    settled(sessions[0], Form(3, is_packed=True))
    child = multiprocessing.get_context("fork").Process(target=lambda: sessions.pop()(x=X))
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_the_cores_are_left_to_another_program():
    cores = Cores()
    with Engine(threads=3).active():
        cores.note(5, 4.9)
        assert cores.free() == 3
        cores.note(5, 2.5)
        assert cores.free() == 1
