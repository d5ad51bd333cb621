"""Downloading and building, against a hub of our own on this machine that serves a tiny model."""

import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from helpers import command
from safetensors.numpy import save
from tokenizers import Tokenizer, models, pre_tokenizers

from earmark.models import sessions
from earmark.models.graphs.graph import write_graph
from earmark.models.graphs.weights import Dense, Norm

WIDTH = 64


def tiny_bert():
    random = np.random.default_rng(0)
    shapes = {
        f"embeddings.{t}_embeddings.weight": (9000, WIDTH)
        for t in ("word", "position", "token_type")
    }
    shapes |= {f"embeddings.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    layer = "encoder.layer.0"
    for name in ("self.query", "self.key", "self.value", "output.dense"):
        shapes[f"{layer}.attention.{name}.weight"] = (WIDTH, WIDTH)
    for name in ("intermediate", "output"):
        shapes[f"{layer}.{name}.dense.weight"] = (WIDTH, WIDTH)
    for name in ("attention.output", "output"):
        shapes |= {f"{layer}.{name}.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    shapes |= {"bert.pooler.dense.weight": (WIDTH, WIDTH), "classifier.weight": (1, WIDTH)}
    config = {
        "model_type": "bert",
        "hidden_size": WIDTH,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
        "layer_norm_eps": 1e-5,
    }
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": tokenizer.to_str().encode(),
        "model.safetensors": save({n: random.random(s, np.float32) for n, s in shapes.items()}),
    }


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET(body=False)

    def do_GET(self, body=True):
        files, name = self.server.files, self.path.rpartition("/")[2]
        listing = {"id": "test/tiny", "siblings": [{"rfilename": file} for file in files]}
        data = files.get(name, json.dumps(listing).encode())
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.send_response(206 if start else 200)
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        if body and name == "model.safetensors":
            self.server.starts.append(start)
            data = self.server.spoil(data)
        if body:
            self.wfile.write(data[start:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.starts, server.spoil = tiny_bert(), [], lambda data: data
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_OFFLINE": "0",
            "EARMARK_HOME": str(tmp_path / "home"),
            "EARMARK_VECTORS_MODEL": "test/tiny",
        }
        server.prepare = lambda **more: subprocess.Popen(
            command("models", "--download", "vectors"),
            env=environment | more,
            stderr=subprocess.PIPE,
            text=True,
        )
        server.built = lambda: [path.name for path in (tmp_path / "home/models").iterdir()]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def finish(process):
    errors = process.communicate()[1]
    return process.returncode, errors


@pytest.mark.slow
def test_a_broken_download_resumes(hub):
    hub.spoil = lambda data: data[:3_000_000]
    status, errors = finish(hub.prepare())
    assert (status, hub.built()) == (1, []) and "Cannot download test/tiny" in errors
    hub.spoil = lambda data: data
    assert finish(hub.prepare())[0] == 0
    assert hub.starts == [0, 3_000_000]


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
        monkeypatch.setattr(sessions, "products_saturate", lambda: True)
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
