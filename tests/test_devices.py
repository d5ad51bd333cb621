"""Choosing and checking a device. Without a GPU, WebGPU runs on a software driver."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from helpers import write_audio
from safetensors.numpy import save_file
from serving import until
from test_privacy import internet_calls

from earmark import Engine
from earmark.core.errors import InputError, ModelError
from earmark.core.sample import SAMPLE_RATE, sample_audio
from earmark.models import batches, catalogue, devices, gpus, kernels, runtime, store, trials
from earmark.models.graphs.graph import write_graph
from earmark.models.onnx_runtime import onnxruntime
from earmark.models.sessions import Session
from earmark.pipeline.stages import Input, Options, process
from earmark.recognition.networks import encoder_features, parakeet, whisper

HAS_CUDA = gpus.CUDA in onnxruntime.get_available_providers()
needs_gpu = pytest.mark.skipif(not HAS_CUDA, reason="needs onnxruntime-gpu and a GPU")
needs_no_gpu = pytest.mark.skipif(HAS_CUDA, reason="needs the CPU's onnxruntime")
GPUS = ["pretend", pytest.param("cuda", marks=needs_gpu)]
on_each_device = pytest.mark.parametrize("device", ["cpu", GPUS[1]])
SPEECH = sample_audio()[: 5 * SAMPLE_RATE]
# .ci/run installs the first. Chromium's is a tenth as fast, and has no float16.
SOFTWARE_DRIVERS = [
    *Path(sys.prefix).glob("lavapipe/share/vulkan/icd.d/*.json"),
    *Path("/usr/lib/chromium").glob("vk_swiftshader_icd.json"),
]


@pytest.fixture(scope="module")
def tiny_whisper():
    return store.originals(
        catalogue.Model("tiny", "tests", catalogue.WHISPER.family, "openai/whisper-tiny", "")
    )


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EARMARK_DEVICE", "")
    monkeypatch.setenv("EARMARK_PRECISION", "")
    if SOFTWARE_DRIVERS and "VK_DRIVER_FILES" not in os.environ:
        monkeypatch.setenv("VK_DRIVER_FILES", str(SOFTWARE_DRIVERS[0]))
    monkeypatch.setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")


@pytest.fixture
def chosen(monkeypatch, device):
    """The device's name. A pretend GPU is the CPU, reached by the calls that a real one gets."""
    if device != "pretend":
        return device
    bind = onnxruntime.IOBinding.bind_output
    monkeypatch.setattr(onnxruntime.IOBinding, "bind_output", lambda b, name, _: bind(b, name))
    monkeypatch.setattr(gpus, "CUDA", "CPUExecutionProvider")
    monkeypatch.setattr(gpus, "CUDA_OPTIONS", {})
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    # With a cache of its own, so that other tests do not take the GPU for real.
    named = cache(devices.gpu_named.__wrapped__)
    for module in (devices, trials):
        monkeypatch.setattr(module, "gpu_named", named)
    return "cuda"


@pytest.fixture
def exact_and_half(monkeypatch, chosen):
    """What `load` gives in float32 on the CPU, and in float16 on the device."""

    def both(load):
        monkeypatch.setenv("EARMARK_PRECISION", "float32")
        exact = load()
        monkeypatch.setenv("EARMARK_PRECISION", "float16" if chosen == "cpu" else "")
        monkeypatch.setenv("EARMARK_DEVICE", chosen)
        return exact, load()

    return both


def error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def write_tiny_parakeet(folder, loudness=5):
    width, heads, channels, size, tokens = 64, 2, 8, 16, 10
    layers = {
        "encoder.subsampling.linear": (width, 2 * channels),
        **{f"encoder.subsampling.layers.{n}": (channels, 1, 3, 3) for n in (0, 2, 5)},
        **{f"encoder.subsampling.layers.{n}": (channels, channels, 1, 1) for n in (3, 6)},
        "encoder_projector": (size, width),
        "decoder.embedding": (tokens, size),
        "decoder.decoder_projector": (size, size),
        "joint.head": (tokens + 2, size),
    }
    norms = ("feed_forward1", "feed_forward2", "self_att", "conv", "out")
    conformer = {
        **{f"norm_{name}": (width,) for name in norms},
        **{f"feed_forward{n}.linear{m}": (width, width) for n in (1, 2) for m in (1, 2)},
        **{f"self_attn.{name}_proj": (width, width) for name in (*"qkvo", "relative_k")},
        "conv.pointwise_conv1": (2 * width, width, 1),
        "conv.depthwise_conv": (width, 1, 9),
        "conv.norm": (width,),
        "conv.pointwise_conv2": (width, width, 1),
    }
    layers |= {f"encoder.layers.0.{name}": shape for name, shape in conformer.items()}
    shapes = {f"{name}.weight": shape for name, shape in layers.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in layers.items()}
    for name in ("self_attn.bias_u", "self_attn.bias_v", "conv.norm.running_mean"):
        shapes[f"encoder.layers.0.{name}"] = (width,)
    for part in ("ih", "hh"):
        shapes[f"decoder.lstm.weight_{part}_l0"] = (4 * size, size)
        shapes[f"decoder.lstm.bias_{part}_l0"] = (4 * size,)
    random = np.random.default_rng(0)
    weights = {
        name: random.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    weights["encoder.layers.0.conv.norm.running_var"] = np.ones(width, np.float32)
    # As in the real model, frames can be too large for half precision.
    weights["encoder.subsampling.linear.weight"] *= loudness
    save_file(weights, folder / "model.safetensors")
    encoder = {
        "num_mel_bins": 16,
        "subsampling_conv_channels": channels,
        "scale_input": False,
        "hidden_size": width,
        "num_attention_heads": heads,
        "num_hidden_layers": 1,
    }
    config = {
        "model_type": "parakeet_tdt",
        "encoder_config": encoder,
        "decoder_hidden_size": size,
        "num_decoder_layers": 1,
        "vocab_size": tokens,
        "blank_token_id": tokens - 1,
        "durations": [0, 1],
        "max_symbols_per_step": 2,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text('{"model": {"vocab": {}}}')


def test_an_unknown_device_is_refused(monkeypatch):
    with pytest.raises(InputError, match="cpu or gpu or cuda"):
        Engine(device="tpu")
    monkeypatch.setenv("EARMARK_DEVICE", "npu")
    with pytest.raises(InputError, match="EARMARK_DEVICE is 'npu'"):
        store.prepare(catalogue.PARAKEET)


@needs_no_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_missing_gpu_is_one_line_before_any_download(monkeypatch, capfd, is_listed):
    if is_listed:  # As with onnxruntime-gpu and no driver: sessions quietly go to the CPU.
        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [gpus.CUDA])
    with pytest.raises(ModelError, match="nvidia-smi" if is_listed else "no CUDA") as caught:
        Engine(device="cuda")
    assert "onnxruntime-gpu" in str(caught.value) and "\n" not in str(caught.value)
    assert runtime.device() == "cpu" and capfd.readouterr() == ("", "")

    monkeypatch.setenv("EARMARK_DEVICE", "cuda")
    for model in (catalogue.PARAKEET, catalogue.VECTORS):
        with pytest.raises(ModelError, match="use the device cpu"):
            store.prepare(model)
    assert not store.home().exists()


@needs_no_gpu
def test_graphs_that_are_already_built_do_not_fall_back_to_the_cpu(monkeypatch, tmp_path):
    write_tiny_parakeet(tmp_path)
    monkeypatch.setenv("EARMARK_PARAKEET_MODEL", str(tmp_path))
    monkeypatch.setenv("EARMARK_PRECISION", "float16")
    parakeet.load()
    monkeypatch.setenv("EARMARK_DEVICE", "cuda")
    with pytest.raises(ModelError, match="no CUDA"):
        parakeet.load()


@pytest.mark.parametrize("device", ["pretend"])
@pytest.mark.parametrize("setting", [("EARMARK_DEVICE", "cuda"), ("EARMARK_PRECISION", "float16")])
def test_only_speech_models_change_with_the_device(monkeypatch, chosen, setting):
    before = {model: store.location(model).name for model in catalogue.MODELS}
    assert all("-int8-" in name for name in before.values())
    monkeypatch.setenv(*setting)
    changed = {m.job for m in catalogue.MODELS if store.location(m).name != before[m]}
    assert changed == {"parakeet", "whisper", "translator", "identifier", "ears", "encoder"}
    assert "-float16-" in store.location(catalogue.PARAKEET).name


@on_each_device
@pytest.mark.parametrize("loudness", [5, 30_000])
def test_parakeet_in_half_precision_encodes_alike(monkeypatch, tmp_path, exact_and_half, loudness):
    write_tiny_parakeet(tmp_path, loudness)
    monkeypatch.setenv("EARMARK_PARAKEET_MODEL", str(tmp_path))
    exact, half = exact_and_half(parakeet.load)
    # The shortest has fewer frames than the convolution has taps.
    for samples in (SPEECH[8000:11000], SPEECH, np.tile(SPEECH, 6)):
        assert 0 < error(half.encode(samples), exact.encode(samples)) < 0.01


@pytest.mark.models
@on_each_device
def test_whisper_in_half_precision_hears_the_same(monkeypatch, tiny_whisper, exact_and_half):
    monkeypatch.setenv("EARMARK_WHISPER_MODEL", str(tiny_whisper))
    exact, half = exact_and_half(lambda: whisper.load(catalogue.WHISPER))

    def hear(model):
        return model.words(model.decode(model.encode(SPEECH), "en"))

    expected = hear(exact)
    assert "river" in [word.text.lower() for word in expected]
    with ThreadPoolExecutor(2) as threads:
        for words in threads.map(hear, [half, half]):
            assert [word.text for word in words] == [word.text for word in expected]
            assert [w.start for w in words] == pytest.approx([w.start for w in expected], abs=0.05)


@pytest.mark.models
@on_each_device
def test_taught_languages_get_the_same_features(monkeypatch, tiny_whisper, exact_and_half):
    monkeypatch.setenv("EARMARK_EARS_MODEL", str(tiny_whisper))
    exact, half = (hear(SPEECH) for hear in exact_and_half(encoder_features.load))
    assert half.dtype == np.float32 and 0 < error(half, exact) < 0.02


@pytest.mark.parametrize("device", GPUS)
def test_an_overflow_on_the_gpu_is_an_error(tmp_path, chosen):
    def double(g):
        return [g.op("Mul", g.input("x", g.real, 1), 2.0)]

    write_graph(tmp_path / "double.onnx", double, False, half=True)
    session = devices.session_on(chosen, tmp_path / "double.onnx")
    assert session(x=np.float16([30_000]))[0] == 60_000
    with pytest.raises(ModelError, match="float32"):
        session(x=np.float16([40_000]))


@pytest.mark.models
def test_webgpu_transcribes_as_the_cpu_does(tmp_path, tiny_whisper):
    path = write_audio(tmp_path / "question.wav", SPEECH[: trials.SAMPLES])

    def words(**settings):
        with Engine(models={"whisper": tiny_whisper}, **settings).active():
            (result,) = process([Input(path)], Options("en", whisper_only=True))
        return result.checked().words

    on_cpu, on_gpu = words(precision="float32"), words(device="gpu")
    assert "river" in [word.text.lower() for word in on_cpu]
    assert [word.text for word in on_gpu] == [word.text for word in on_cpu]
    assert [w.start for w in on_gpu] == pytest.approx([w.start for w in on_cpu], abs=0.05)
    assert len(list((store.home() / "models" / "checked").iterdir())) == 1


def test_webgpu_batches_pieces_that_wait_and_each_comes_out_as_alone(monkeypatch, tmp_path):
    write_tiny_parakeet(tmp_path)
    monkeypatch.setenv("EARMARK_PARAKEET_MODEL", str(tmp_path))
    monkeypatch.setenv("EARMARK_PRECISION", "float32")
    path = store.prepare(catalogue.PARAKEET) / "upper.onnx"
    random = np.random.default_rng(0)
    pieces = [random.standard_normal((size, 64), np.float32) for size in (3, 32, 20, 33)]
    on_gpu, shapes = devices.session_on("gpu", path), []

    def encode(frames):
        devices.witness.set(lambda _, inputs, __: shapes.append(inputs["mask"].shape))
        return on_gpu(frames=frames)[0]

    with ThreadPoolExecutor(len(pieces)) as threads, devices.gpu_named("gpu").turn:
        found = threads.map(encode, pieces)
        until(lambda: len(on_gpu._waiting) == len(pieces))
    assert sorted(shapes) == [(1, 64), (3, 32)]
    for frames, own in zip(pieces, found, strict=True):
        assert error(own, batches.alone(Session(path), frames)[0]) < 1e-4


def waves(folder, scale):
    """A loader of a network that takes the sine of each sample, times `scale`."""
    folder.mkdir()

    def describe(g):
        return [g.op("Sin", g.op("Mul", g.input("x", np.float32, None), scale))]

    write_graph(folder / "sine.onnx", describe, False)
    uses = []
    load = trials.checked(
        lambda own, where: devices.session_on(where, own / "sine.onnx"),
        lambda session, samples: uses.append(1) or session(x=samples),
    )
    return lambda: load(folder, "gpu"), uses


def test_a_gpu_that_gives_wrong_numbers_is_refused_each_time(monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_DEVICE", "gpu")
    # WebGPU promises an accurate sine only for small angles.
    load, uses = waves(tmp_path / "wild", 1e15)
    for _ in range(2):
        with pytest.raises(ModelError, match=r"wrong results.*wild/sine.onnx.*use the device cpu"):
            load()
    assert len(uses) == 2


def test_a_pass_is_remembered_for_that_driver_and_graph(monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_DEVICE", "gpu")
    (load, uses), (other, other_uses) = (waves(tmp_path / name, 1.0) for name in "ab")
    load(), load(), other()
    assert (len(uses), len(other_uses)) == (1, 1)
    assert sys.platform != "linux" or any("libvulkan" in own for own in gpus._driver_stamps())
    monkeypatch.setattr(gpus, "_driver_stamps", lambda: ["a newer driver"])
    load()
    assert len(uses) == 2


@pytest.mark.parametrize("device", ["pretend"])
def test_cuda_with_faulty_memory_is_refused(monkeypatch, tmp_path, chosen):
    write_tiny_parakeet(tmp_path)
    monkeypatch.setenv("EARMARK_PARAKEET_MODEL", str(tmp_path))
    monkeypatch.setenv("EARMARK_DEVICE", chosen)
    bind = onnxruntime.IOBinding.bind_cpu_input

    def with_a_stuck_bit(binding, name, array):
        bind(binding, name, np.abs(array))

    monkeypatch.setattr(onnxruntime.IOBinding, "bind_cpu_input", with_a_stuck_bit)
    with pytest.raises(ModelError, match=r"wrong results.*float32"):
        parakeet.load()


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_webgpu_sends_no_usage_data_and_keeps_the_environment(monkeypatch, tmp_path):
    # The plug-in is silent by itself where it sees the variables of a CI service.
    kept = ("PATH", "PYTHONPATH", "VK_DRIVER_FILES", "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER")
    for name in os.environ.keys() - {*kept}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home := tmp_path / "user"))
    home.mkdir()
    code = "import os, earmark; a = {**os.environ}; earmark.Engine(device='gpu')\n"
    code += "assert a == os.environ"
    assert internet_calls(tmp_path, [sys.executable, "-c", code]) == []
    assert not [path for path in home.rglob("*") if "microsoft" in path.name.lower()]


@pytest.mark.parametrize("needed", [*kernels.CHOICES, None])
def test_the_fastest_int8_kernels_that_are_right_are_chosen(monkeypatch, needed):
    """On a processor whose sums are a little off unless the `needed` switches are on."""
    run, own = onnxruntime.InferenceSession.run, set(kernels.int8_switches())

    def faulty(session, *arguments):
        options = session.get_session_options()

        def is_on(switch):
            with suppress(RuntimeError):
                return options.get_session_config_entry(switch) == "1"

        is_right = needed is not None and all(map(is_on, needed))
        return [sums + (0 if is_right else 256) for sums in run(session, *arguments)]

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", faulty)
    monkeypatch.setattr(kernels, "_right_choice", kernels._right_choice.__wrapped__)
    if needed is None:
        with pytest.raises(ModelError, match=r"wrong int8 sums.*float32"):
            kernels.int8_switches()
        monkeypatch.setenv("EARMARK_PRECISION", "float32")
        assert kernels.int8_switches() == ()
    else:
        assert set(kernels.int8_switches()) == own | set(needed)
