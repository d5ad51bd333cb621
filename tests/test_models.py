"""Downloading and building, against a hub of our own on this machine that serves a tiny model."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from helpers import write
from mock_hub import WIDTH, tiny_bert

from earmark import Engine
from earmark.models import catalogue, sessions, store
from earmark.models.graphs.graph import write_graph
from earmark.models.graphs.weights import Dense, Norm
from earmark.places import atlas


def finish(process):
    errors = process.communicate()[1]
    return process.returncode, errors


@pytest.mark.slow
def test_a_dropped_connection_resumes(hub):
    whole = hub.files["model.safetensors"]
    hub.spoil = lambda data: data[:3_000_000] if len(hub.starts) == 1 else whole
    assert finish(hub.prepare())[0] == 0
    assert len(hub.starts) == 2 and len(hub.built()) == 1


def test_the_next_run_carries_on_with_a_part(hub, tmp_path):
    weights = hub.files["model.safetensors"]
    version = hashlib.sha256(hashlib.sha256(weights).hexdigest().encode()).hexdigest()[:12]
    part = tmp_path / f"home/building/test--tiny/download/model.safetensors.{version}.part"
    part.parent.mkdir(parents=True)
    part.write_bytes(weights[:3_000_000])
    assert finish(hub.prepare())[0] == 0 and hub.starts == [3_000_000]


def test_a_public_model_is_not_sent_the_users_token(hub):
    assert finish(hub.prepare(HF_TOKEN="hf_secret"))[0] == 0
    assert hub.requests and not any(token for _, token in hub.requests)


def test_a_default_model_must_have_the_pinned_weights(hub):
    commit, _ = catalogue.PINNED[catalogue.VECTORS.default]
    status, errors = finish(hub.prepare(EARMARK_VECTORS_MODEL=""))
    assert (status, hub.built()) == (1, []) and "changed" in errors
    assert all(commit in path for path, _ in hub.requests)


def test_every_default_model_is_pinned():
    assert {model.default for model in catalogue.MODELS} == set(catalogue.PINNED)


@pytest.mark.parametrize("damage", ["zeroed tail", "cut tokenizer", "missing graph"])
def test_damaged_graphs_are_built_again(tmp_path, damage):
    for name, content in tiny_bert().items():
        (tmp_path / name).write_bytes(content)
    with Engine(home=tmp_path / "home", models={"vectors": tmp_path}).active():
        folder = store.prepare(catalogue.VECTORS)
        path = folder / {"z": "model.weights", "c": "tokenizer.json", "m": "model.onnx"}[damage[0]]
        whole = path.read_bytes()
        path.write_bytes(whole[:-50] + bytes(50 * (damage == "zeroed tail")))
        if damage == "missing graph":
            path.unlink()
        assert store.prepare(catalogue.VECTORS) == folder and path.read_bytes() == whole


def test_a_damaged_index_of_places_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "_build", lambda path: write(path, "an index"))
    monkeypatch.setattr(atlas, "Atlas", Path.read_text)
    assert Engine(home=tmp_path).run(atlas.load) == "an index"
    write(Engine(home=tmp_path).run(atlas.path), "an in")
    assert Engine(home=tmp_path).run(atlas.load) == "an index"


def test_a_damaged_download_is_never_built(hub):
    hub.spoil = lambda data: data[:-1] + b"!"
    assert "damaged" in finish(hub.prepare())[1]
    assert hub.built() == []


@pytest.mark.slow
def test_two_processes_share_one_download(hub):
    assert [finish(process)[0] for process in [hub.prepare(), hub.prepare()]] == [0, 0]
    assert hub.starts == [0] and len(hub.built()) == 1


def test_a_model_of_another_family_is_refused(hub):
    hub.files["config.json"] = b'{"model_type": "llama"}'
    assert "its type is llama" in finish(hub.prepare())[1]


def test_jobs_that_share_weights_share_one_download(hub):
    assert finish(hub.prepare(EARMARK_RERANKER_MODEL="test/tiny"))[0] == 0
    assert hub.starts == [0] and len(hub.built()) == 2


@pytest.mark.parametrize("is_forced", [False, True])
def test_the_largest_int8_products_do_not_saturate(tmp_path, monkeypatch, is_forced):
    if is_forced:
        monkeypatch.setattr(sessions, "int8_switches", lambda: (sessions.UNSIGNED,))
    layer = Dense(np.ones((16, WIDTH), np.float32), np.zeros(16, np.float32))
    path = tmp_path / "sum.onnx"
    write_graph(path, lambda g: [g.linear(g.input("x", np.float32, None, WIDTH), layer)], True)
    session = sessions.Session(path)
    assert session(x=np.ones((8, WIDTH), np.float32))[0] == pytest.approx(WIDTH, rel=1e-3)
    if is_forced:
        options = session._session.get_session_options()
        assert options.get_session_config_entry("session.x64quantprecision") == "1"


def test_int8_stays_close_despite_outlying_channels_and_dead_units(tmp_path):
    random = np.random.default_rng(0)

    def normal(*shape):
        return random.standard_normal(shape, np.float32)

    norm = Norm(np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32), 1e-5)
    widen, narrow = (
        Dense(normal(512, WIDTH) / 8, normal(512)),
        Dense(normal(WIDTH, 512), normal(WIDTH)),
    )
    norm.gain[0], widen.weight[:, 0] = 100, widen.weight[:, 0] / 100
    widen.bias[:128], narrow.weight[:, :128] = -30, narrow.weight[:, :128] / 2

    def describe(g):
        return [g.feed_forward(g.input("x", np.float32, None, WIDTH), norm, widen, g.silu, narrow)]

    def run(name, int8, examples=()):
        write_graph(tmp_path / f"{name}.onnx", describe, int8, examples)
        return sessions.Session(tmp_path / f"{name}.onnx")(x=x)[0]

    x = normal(50, WIDTH)
    exact, plain, calibrated = (
        run("exact", False),
        run("plain", True),
        run("fit", True, [{"x": normal(200, WIDTH)}]),
    )
    plain_error, error = (
        np.linalg.norm(y - exact) / np.linalg.norm(exact) for y in (plain, calibrated)
    )
    assert error < 0.06 and error < plain_error / 3
