"""Teaching a language: a small CTC network over frozen features of perturbed speech."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.audio.decode import resampled
from earmark.core.arrays import Floats, Samples
from earmark.core.sample import SAMPLE_RATE
from earmark.models.runtime import in_parallel
from earmark.recognition.networks import encoder_features
from earmark.recognition.networks.ctc_head import STEPS_PER_FRAME
from earmark.recognition.networks.encoder_features import SAMPLES_PER_FRAME
from earmark.recognition.networks.whisper import WINDOW
from earmark.teaching.loop import FLOAT, fit

WIDTH, DEPTH, RATE, BATCH = 384, 3, 2e-3, 4
DROPPED_FEATURES, DROPPED_STATES, MASKED_FRAMES = 0.5, 0.3, 0.2
SPEEDS, LEAST_SNR, MOST_SNR = (0.88, 1.12), 8, 35
# At first blanks explain everything and nothing is learned, unless common units are discounted.
DISCOUNTED = 0.3


class Example(NamedTuple):
    features: Tensor
    units: Sequence[int]


def perturbed(samples: Samples, seed: int) -> Samples:
    """At another speed and pitch, in noise of some colour."""
    chance = np.random.default_rng(seed)
    samples = resampled(samples, 100 * round(SAMPLE_RATE * chance.uniform(*SPEEDS) / 100))
    spectrum = np.fft.rfft(chance.standard_normal(2**15))
    noise = np.fft.irfft(spectrum / np.arange(100, 100 + len(spectrum)) ** chance.uniform(0, 1))
    level = samples.std() / noise.std() / 10 ** (chance.uniform(LEAST_SNR, MOST_SNR) / 20)
    noisy = (samples + level * np.resize(noise, len(samples))) * 10 ** chance.uniform(-0.6, 0.2)
    return np.asarray(noisy, np.float32)


def _windows(clips: Iterable[Samples]) -> Iterator[list[Samples]]:
    """A window costs the same however little it holds, so a clip may run on into the next."""
    held: list[Samples] = []
    for clip in clips:
        held.append(np.pad(clip, (0, -len(clip) % SAMPLES_PER_FRAME)))
        size = sum(map(len, held))
        if -size % WINDOW < WINDOW / 10 or size > 4 * WINDOW:
            yield held
            held = []
    if held:
        yield held


def features_of(clips: Iterable[Samples]) -> Iterator[Tensor]:
    model = encoder_features.load()

    def hear(group: list[Samples]) -> list[Tensor]:
        rows = torch.from_numpy(model(np.concatenate(group))).half()
        edges = [0, *accumulate(len(clip) // SAMPLES_PER_FRAME for clip in group)]
        return [rows[first:last] for first, last in pairwise(edges)]

    for group in in_parallel(hear, _windows(clips)):
        yield from group


def _dropped(x: Tensor, share: float) -> Tensor:
    """Like dropout, but a few random rows serve for all: drawing numbers is what takes time."""
    rows = (torch.rand(32, x.shape[1]) > share).to(x.dtype) / (1 - share)
    return x * rows[torch.randint(32, [len(x)])]


class Head(nn.Module):
    mean: Tensor
    gain: Tensor

    def __init__(self, sample: Tensor, units: int) -> None:
        super().__init__()
        self.register_buffer("mean", sample.mean(0))
        self.register_buffer("gain", 1 / (sample.std(0) + 1e-3))
        self.take = nn.Linear(sample.shape[1], WIDTH)
        self.mix = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(DEPTH))
        self.give = nn.Linear(WIDTH, units * STEPS_PER_FRAME)

    def forward(self, features: Tensor) -> Tensor:
        """As it is trained, with parts left out at random."""
        x = (features.to(FLOAT) - self.mean.to(FLOAT)) * self.gain.to(FLOAT)
        kept = (torch.rand(len(x), 1) > MASKED_FRAMES).to(FLOAT)
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == FLOAT):
            x = self.take(_dropped(x, DROPPED_FEATURES)) * kept
            for mix in self.mix:
                normed = _dropped(functional.layer_norm(x, [WIDTH]), DROPPED_STATES)
                padded = functional.pad(normed, (0, 0, 1, 1))
                x = x + mix(torch.cat([padded[:-2], padded[1:-1], padded[2:]], 1)).relu()
            scores: Tensor = self.give(_dropped(functional.layer_norm(x, [WIDTH]), DROPPED_STATES))
        return scores.float().view(STEPS_PER_FRAME * len(x), -1).log_softmax(1)

    def weights(self) -> dict[str, Floats]:
        return {name: t.half().float().numpy() for name, t in self.state_dict().items()}


def _loss(chances: Tensor, units: Sequence[int], discount: float) -> Tensor:
    """Cross-entropy with the alignment, which is found with common units discounted."""
    fair = (chances - discount * chances.logsumexp(0)).log_softmax(1).detach().requires_grad_()
    sizes = torch.tensor(len(chances)), torch.tensor(len(units))
    total = functional.ctc_loss(fair, torch.tensor(units), *sizes, 0, "sum", zero_infinity=True)
    # PyTorch's gradient is the probabilities less the alignment's.
    alignment = fair.detach().exp() - torch.autograd.grad(total, fair)[0]
    return -(alignment * chances).sum()


def train(
    head: Head, examples: Sequence[Example], steps: int, is_new: bool, work: Path, settings: object
) -> None:
    chance, order = random.Random(0), list[int]()
    while len(order) < steps * BATCH:
        order += chance.sample(range(len(examples)), len(examples))
    batches = [(step, order[step * BATCH : (step + 1) * BATCH]) for step in range(steps)]

    def loss_of(batch: tuple[int, list[int]]) -> Tensor:
        chosen = [examples[number] for number in batch[1]]
        sizes = [STEPS_PER_FRAME * len(example.features) for example in chosen]
        chances = head(torch.cat([example.features for example in chosen])).split(sizes)
        discount = is_new * min(max(2 - 2 * batch[0] / (DISCOUNTED * steps), 0), 1)
        losses = [_loss(own, e.units, discount) for own, e in zip(chances, chosen, strict=True)]
        return torch.stack(losses).sum() / sum(len(example.units) for example in chosen)

    fit(head, batches, loss_of, RATE if is_new else RATE / 5, work, settings)
