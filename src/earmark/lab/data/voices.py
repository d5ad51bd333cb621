"""Synthetic English speech, with the time of every word from the synthesiser itself."""

import json
import threading
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.audio.decode import resampled
from earmark.core import words
from earmark.core.arrays import Samples
from earmark.core.errors import ModelError
from earmark.core.extras import needs
from earmark.core.files import replacing
from earmark.core.sample import SAMPLE_RATE
from earmark.core.transcript import Segment, Transcript, Word
from earmark.models.runtime import once
from earmark.models.sessions import Session
from earmark.models.store import home
from earmark.text.sentences import sentences

# Piper imports ONNX Runtime, which the import of Session has by now started with no telemetry.
with needs("corpus"):
    from piper.patch_voice_with_alignment import add_alignment_output
    from piper.phonemize_espeak import EspeakPhonemizer

REPOSITORY = "rhasspy/piper-voices"
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_US-kristin-medium")
PAUSE_SECONDS = 0.35
SAMPLES_PER_FRAME = 256
_SILENT = set(" .,;:!?")
# eSpeak NG keeps its state in globals.
_espeak, _espeak_lock = once(EspeakPhonemizer), threading.Lock()


@dataclass(frozen=True)
class Speech:
    samples: Samples
    transcript: Transcript


class Voice:
    """A Piper voice, named like en_US-john-medium."""

    def __init__(self, name: str) -> None:
        folder = home() / "voices"
        graph = folder / f"{name}.onnx"
        if not graph.exists():
            _fetch(name)
        self._session = Session(graph)
        self._config = json.loads((folder / f"{name}.json").read_bytes())

    def speak(self, text: str) -> Speech:
        """A segment for each sentence."""
        written = [word[0] for word in words.split(text)]
        pause = np.zeros(round(PAUSE_SECONDS * SAMPLE_RATE), np.float32)
        audio, segments = [pause], []
        for sentence in sentences(written):
            samples, said = self._sentence(written[sentence], sum(map(len, audio)) / SAMPLE_RATE)
            audio += [samples, pause]
            segments.append(Segment.of(said, "en"))
        samples = np.concatenate(audio)
        return Speech(samples, Transcript(tuple(segments), len(samples) / SAMPLE_RATE))

    def _phonemes(self, text: str) -> str:
        with _espeak_lock:
            clauses = _espeak().phonemize(self._config["espeak"]["voice"], text)
        known = self._config["phoneme_id_map"]
        return " ".join("".join(p for p in clause if p in known) for clause in clauses)

    def _sentence(self, written: list[str], offset: float) -> tuple[Samples, list[Word]]:
        phonemes = self._phonemes(words.join(written))
        ids = [self._config["phoneme_id_map"][p][0] for p in "_".join(f"^{phonemes}$")]
        settings, rate = self._config["inference"], self._config["audio"]["sample_rate"]
        scales = [settings[name] for name in ("noise_scale", "length_scale", "noise_w")]
        audio, frames = self._session(
            input=np.array([ids]),
            input_lengths=np.array([len(ids)]),
            scales=np.array(scales, np.float32),
        )
        # Phoneme n is id 2n + 2. The blank between two phonemes is shared by them.
        lengths = frames.ravel() * SAMPLES_PER_FRAME / rate
        borders = (offset + lengths.cumsum() - lengths / 2)[1::2].round(3).tolist()
        said = [
            Word(text, borders[first], borders[last])
            for text, (first, last) in zip(written, self._places(written, phonemes), strict=True)
        ]
        samples = resampled(audio.ravel(), rate)
        return samples * np.float32(0.5 / max(np.abs(samples).max(), 0.01)), said

    def _places(self, written: list[str], phonemes: str) -> list[tuple[int, int]]:
        """Each word's phonemes. Numbers become several words, and small words run together."""
        alone = [
            (phoneme, number)
            for number, word in enumerate(written)
            for phoneme in self._phonemes(word) + " "
        ]
        owned: list[list[int]] = [[] for _ in written]
        for edit in Levenshtein.opcodes("".join(p for p, _ in alone), phonemes):
            for step, at in enumerate(range(edit.dest_start, edit.dest_end)):
                if phonemes[at] not in _SILENT:
                    owned[alone[min(edit.src_start + step, len(alone) - 1)][1]].append(at)
        places, reached = [], 0
        for own in owned:
            places.append((own[0], own[-1] + 1) if own else (reached, reached))
            reached = places[-1][1]
        return places


def _fetch(name: str) -> None:
    import onnx

    from earmark.models.download import download

    folder = home() / "voices"
    remote = "/".join(["en", *name.split("-"), f"{name}.onnx"])
    download(REPOSITORY, [f"{remote}.json", remote], folder)
    if not (folder / remote).exists():
        raise ModelError(f"{REPOSITORY} has no English voice {name}. Try en_US-john-medium.")
    model = onnx.load(folder / remote)
    add_alignment_output(model)
    (folder / f"{remote}.json").replace(folder / f"{name}.json")
    with replacing(folder / f"{name}.onnx") as draft:
        onnx.save(model, draft)
    (folder / remote).unlink()


def with_noise(samples: Samples, snr: float, seed: int) -> Samples:
    """White noise at `snr` decibels below the speech, whose pauses are not counted."""
    power = np.mean(np.square(samples[np.flatnonzero(samples)]))
    noise = np.random.default_rng(seed).standard_normal(len(samples), np.float32)
    noisy: Samples = samples + noise * np.float32(np.sqrt(power / 10 ** (snr / 10)))
    return noisy / max(float(np.abs(noisy).max()), 1.0)
