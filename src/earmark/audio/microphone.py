"""Recording from the default microphone."""

from collections.abc import Callable

import numpy as np

from earmark.audio.decode import resampled
from earmark.core.arrays import Samples
from earmark.core.errors import InputError
from earmark.core.extras import needs


def record(wait: Callable[[], object]) -> Samples:
    """What is heard until `wait` returns."""
    try:
        with needs("microphone"):
            import sounddevice
    except OSError as error:
        raise InputError(f"Cannot use a microphone: {error}. Install PortAudio.") from error
    blocks: list[Samples] = []
    try:
        # At the device's own rate, since not all of them offer others.
        with sounddevice.InputStream(
            channels=1,
            dtype="float32",
            callback=lambda block, *_: blocks.append(block[:, 0].copy()),
        ) as stream:
            rate = round(stream.samplerate)
            wait()
    except sounddevice.PortAudioError as error:
        raise InputError(
            f"Cannot use the microphone: {error}. Check that one is connected."
        ) from error
    if not blocks:
        raise InputError("Nothing was recorded. Speak before pressing Enter again.")
    return resampled(np.concatenate(blocks), rate)
