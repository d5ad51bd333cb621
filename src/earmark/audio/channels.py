"""Mixing channels into one in which speech is as clear and as loud as in the best of them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from earmark.core.arrays import Samples

# Surround sound has its dialogue in the centre, and music and effects around it.
SURROUND_SHARE = 0.03
# A shorter block says too little, and is mixed as the one before it was.
LEAST_SAMPLES, FADE_SAMPLES = 4000, 256


class Block(NamedTuple):
    """A row for each channel. `centre` is that of the dialogue, in surround sound."""

    time: float
    channels: Samples
    centre: int | None = None


def centred(blocks: Iterable[Block]) -> Iterator[Block]:
    """Without the constant offset of a cheap sound card, which would hide quiet speech."""
    offsets = np.zeros((0, 1), np.float32)
    for block in blocks:
        channels = block.channels
        if channels.shape[1] >= LEAST_SAMPLES or len(offsets) != len(channels):
            means = channels.mean(axis=1, keepdims=True)
            power = np.einsum("ct,ct->c", channels, channels)[:, None] / channels.shape[1]
            offsets = means * (means**2 > 0.01 * power) * (channels.shape[1] >= LEAST_SAMPLES)
        yield block._replace(channels=channels - offsets) if offsets.any() else block


class Mixer:
    def __init__(self) -> None:
        self._shares = np.zeros(0, np.float32)

    def __call__(self, block: Block) -> Samples:
        channels, before = block.channels, self._shares
        if len(channels) == 1:
            return channels.ravel()
        continues = len(before) == len(channels)
        if channels.shape[1] >= LEAST_SAMPLES or not continues:
            self._shares = _shares(channels, block.centre)
        mixed: Samples = np.einsum("c,ct->t", self._shares, channels)
        if continues:
            # A sudden change of shares would click.
            change = np.einsum("c,ct->t", before - self._shares, channels[:, :FADE_SAMPLES])
            mixed[:FADE_SAMPLES] += change * np.linspace(1, 0, len(change), dtype=np.float32)
        return mixed


def _shares(channels: Samples, centre: int | None) -> Samples:
    products = np.einsum("at,bt->ab", channels, channels).astype(np.float64)
    energy = products.diagonal()
    loudest = energy.argmax()
    # A channel that is wired backwards is turned over, so that none cancels.
    opposed = products[loudest] < -0.5 * np.sqrt(energy * energy[loudest])
    shares = np.where(opposed == opposed[0], 1.0, -1.0)
    if centre is not None and energy[centre] > 1e-6 * energy[loudest]:
        shares[np.arange(len(shares)) != centre] *= SURROUND_SHARE
    # Copies of one sound are averaged, and different sounds added.
    apart, together = shares**2 @ energy, shares @ products @ shares
    scaled: Samples = (shares * (apart / together if together > apart else 1)).astype(np.float32)
    return scaled
