"""Training the network that scores phonemes, for word borders. It learns to hear as Sphinx does."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from earmark.core import progress
from earmark.core.arrays import Samples
from earmark.lab.data.phones import Phone, letters
from earmark.models.graphs.graph import Graph, write_graph
from earmark.models.graphs.spectrum import mel_filters
from earmark.models.sessions import Session
from earmark.recognition.borders import SILENCE, SOUNDS, WINDOW, power_spectrum

BANDS, WIDTH, DILATIONS = 40, 64, (1, 2, 3, 1)
UPDATES, BATCH, STEPS = 2500, 24, 80
# Power this far below the mean is ignored, so that digital silence is like any other.
FLOOR = 1e-5
# Sphinx times a frame by the start of its window, which is about a step before its middle.
SPHINX_DELAY = 1
# How far a phoneme's score is corrected for how common it is.
PRIOR_WEIGHT = 0.5


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.take = nn.Conv1d(BANDS, WIDTH, 5, padding=2)
        self.mix = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, 1, gap, gap) for gap in DILATIONS)
        self.give = nn.Conv1d(WIDTH, len(SOUNDS), 1)

    def forward(self, features: Tensor) -> Tensor:
        x = self.take(features)
        for layer in self.mix:
            x = x + layer(x.relu())
        scores: Tensor = self.give(x.relu())
        return scores


def _features(g: Graph) -> str:
    spectrum = g.input("power", np.float32, None, WINDOW // 2 + 1)
    power = g.op("MatMul", spectrum, mel_filters(WINDOW, BANDS))
    floor = g.op("Add", g.op("Mul", g.op("ReduceMean", power), FLOOR), 1e-20)
    logs = g.op("Log", g.op("Add", power, floor))
    return g.op("Mul", g.op("Sub", logs, g.op("ReduceMean", logs, [0])), 1 / 3)


def _scores(g: Graph, network: Network, priors: NDArray[np.float64]) -> list[str]:
    def convolve(x: str, layer: nn.Module) -> str:
        weight, bias = (own.detach().numpy() for own in layer.parameters())
        assert isinstance(layer, nn.Conv1d)
        return g.op("Conv", x, weight, bias, pads=layer.padding * 2, dilations=layer.dilation)

    x = convolve(g.op("Unsqueeze", g.op("Transpose", _features(g)), [0]), network.take)
    for layer in network.mix:
        x = g.op("Add", x, convolve(g.op("Relu", x), layer))
    x = g.op("Transpose", g.op("Squeeze", convolve(g.op("Relu", x), network.give), [0]))
    return [g.op("Sub", g.op("LogSoftmax", x), PRIOR_WEIGHT * np.log(priors))]


def _labels(phones: Sequence[Phone], steps: int) -> NDArray[np.int64]:
    labels = np.full(steps, SOUNDS.index(SILENCE))
    for name, first, last in phones:
        if name != "SIL" and name.isalpha():
            span, own = labels[first + SPHINX_DELAY : last + SPHINX_DELAY], letters(name)
            for part, sound in zip(np.array_split(span, len(own)), own, strict=True):
                part[:] = SOUNDS.index(sound)
    return labels


def _varied(features: Tensor) -> Tensor:
    """As from another throat and microphone, and half of the time with noise."""
    bands = (torch.arange(BANDS) * (1 + 0.05 * torch.randn(BATCH, 1))).clamp(0, BANDS - 1)
    warped = (1 - (bands[:, :, None] - torch.arange(BANDS)).abs()).relu() @ features
    tilt = torch.randn(BATCH, BANDS, 1).cumsum(1) * 0.04 + 0.2 * torch.randn(BATCH, 1, 1)
    noise = 2.5 * torch.rand(BATCH, 1, 1) - 2.5 + 0.15 * torch.randn_like(warped)
    return torch.logaddexp(3 * warped, 3 * noise) / 3 + tilt


def train(speech: Sequence[tuple[Samples, Sequence[Phone]]], path: Path) -> None:
    with TemporaryDirectory() as scratch:
        write_graph(Path(scratch, "features.onnx"), lambda g: [_features(g)], int8=False)
        session = Session(Path(scratch, "features.onnx"))
        clips = [session(power=power_spectrum(samples))[0] for samples, _ in speech]
    truth = np.concatenate([_labels(p, len(c)) for (_, p), c in zip(speech, clips, strict=True)])
    features, labels = torch.from_numpy(np.concatenate(clips)), torch.from_numpy(truth)
    torch.manual_seed(0)
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, UPDATES, pct_start=0.1)
    with progress.task("Learning phonemes", UPDATES) as advance:
        for _ in range(UPDATES):
            steps = torch.randint(len(labels) - STEPS, (BATCH, 1)) + torch.arange(STEPS)
            scores = network(_varied(features[steps].transpose(1, 2)))
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(scores, labels[steps]))
            optimiser.step()
            schedule.step()
            advance(1)
    priors = (np.bincount(truth, minlength=len(SOUNDS)) + 1) / len(truth)
    write_graph(path, lambda g: _scores(g, network, priors), int8=False)
