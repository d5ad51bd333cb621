"""Stereo recordings that keep a person on each side, as call recorders and two microphones do."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.core.arrays import Floats, Samples

HOP = 512
_WINDOW = np.hanning(2 * HOP).astype(np.float32)
# In decibels. Sound within LOUD of the peaks is on one side if it is APART louder there.
LOUD, APART, ABOVE_NOISE, MOST_GAIN = 25, 7, 15, 10
APART_SHARE, LEAST_SIDE_SHARE = 0.4, 0.02
# A side holds only bleed where, over this many frames, its spectrum is so like the other side's.
SMOOTHED, ALIKE = 11, 0.7
# A voice in the middle goes to the left alone.
LEFT_LEAD = 3


def _decibels(power: Floats) -> Floats:
    levels: Floats = 10 * np.log10(power + 1e-9)
    return levels


def gain_between(stretches: Iterable[Samples]) -> float | None:
    """How many decibels louder the left microphone is set, or `None` if the sides are not apart."""
    frames = [own[:, : own.shape[1] // HOP * HOP].reshape(2, -1, HOP) for own in stretches]
    levels = _decibels(np.square(np.concatenate([np.zeros((2, 1, HOP)), *frames], 1)).sum(2))
    peaks, noise = np.percentile(levels, [99, 5], axis=1, keepdims=True)
    is_loud = levels > np.maximum(peaks - LOUD, noise + ABOVE_NOISE)
    if not is_loud.any(1).all():
        return None
    balance = (levels[0] - levels[1])[is_loud.any(0)]
    gain = float(np.percentile(balance.clip(-30, 30), [2, 98]).mean().clip(-MOST_GAIN, MOST_GAIN))
    sides = (np.outer([1, -1], balance - gain) > APART) & is_loud[:, is_loud.any(0)]
    shares = sides.mean(1)
    return gain if shares.sum() >= APART_SHARE and shares.min() >= LEAST_SIDE_SHARE else None


def without_bleed(channels: Samples, side: int, gain: float) -> Samples:
    """One side, silenced where it holds only a quieter copy of the other."""
    size = channels.shape[1]
    padded = np.pad(channels, ((0, 0), (HOP, 2 * HOP)))
    left, right = np.abs(np.fft.rfft(sliding_window_view(padded, 2 * HOP, 1)[:, ::HOP] * _WINDOW))
    on_left, on_right, shared = (
        _smoothed(np.einsum("tf,tf->t", *pair))
        for pair in ((left, left), (right, right), (left, right))
    )
    is_left = _decibels(on_left) - _decibels(on_right) - gain > -LEFT_LEAD
    is_bleed = (shared > ALIKE * np.sqrt(on_left * on_right)) & (is_left == bool(side))
    kept = np.interp(np.arange(size), HOP * np.arange(len(is_bleed)), ~is_bleed)
    return np.asarray(channels[side] * kept, np.float32)


def _smoothed(values: Floats) -> Floats:
    sums = np.convolve(np.pad(values, SMOOTHED // 2), np.hanning(SMOOTHED + 2)[1:-1], "valid")
    return np.asarray(sums, np.float32)
