"""Parakeet TDT: encoding a piece of speech, and the transducer's decoding loop."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.decode import Samples
from earmark.models.catalog import PARAKEET
from earmark.models.runtime import Floats, Session, once
from earmark.models.store import prepare
from earmark.recognition.listening import Heard

LANGUAGES = frozenset(
    "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()
)
CYRILLIC, GREEK = re.compile("[\u0400-\u052f]"), re.compile("[\u0370-\u03ff\u1f00-\u1fff]")
_SCRIPTS = {"bg": CYRILLIC, "ru": CYRILLIC, "uk": CYRILLIC, "el": GREEK}
FRAME_SECONDS = 0.08
FEATURES_PER_FRAME = 8
# Subsampling takes 3 MB for each second of audio. In short runs that stays in the cache.
SUBSAMPLED_AT_ONCE = 16 * FEATURES_PER_FRAME
WORD_START = "▁"


class Token(NamedTuple):
    id: int
    frame: int
    frames: int
    log_probability: float


class Parakeet:
    def __init__(self, folder: Path) -> None:
        self._features, self._subsample, self._encode, self._predict, self._joint = (
            Session(folder / f"{name}.onnx")
            for name in ("features", "subsample", "encode", "predict", "joint")
        )
        config = json.loads((folder / "config.json").read_bytes())
        self._blank: int = config["blank_token_id"]
        self._durations: list[int] = config["durations"]
        self._most_per_frame: int = config["max_symbols_per_step"]
        state_size = 2 * config["num_decoder_layers"] * config["decoder_hidden_size"]
        self._start = self._predict(
            token=np.array([self._blank]), state=np.zeros((1, state_size), np.float32)
        )
        vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._spellings = {
            number: "" if text.startswith("<") and text.endswith(">") else text
            for text, number in vocabulary.items()
        }
        self._barred = {
            script: np.zeros(config["vocab_size"], np.float32) for script in (None, CYRILLIC, GREEK)
        }
        for script in (CYRILLIC, GREEK):
            tokens = [number for number, text in self._spellings.items() if script.search(text)]
            for other in self._barred.keys() - {script}:
                self._barred[other][tokens] = -np.inf

    def recognise(self, samples: Samples, language: str | None = None) -> list[Heard]:
        return self.words(self.encode(samples), language)

    def encode(self, samples: Samples) -> Floats:
        (features,) = self._features(audio=samples)
        runs = []
        for first in range(0, len(features), SUBSAMPLED_AT_ONCE):
            # A frame sees the seven features before its own, so each run starts a frame early.
            early = min(first, FEATURES_PER_FRAME)
            (frames,) = self._subsample(
                features=features[first - early : first + SUBSAMPLED_AT_ONCE]
            )
            runs.append(frames[bool(early) :])
        return self._encode(frames=np.concatenate(runs))[0]

    def _decode(self, frames: Floats, barred: Floats | None) -> Iterator[Token]:
        prediction, state = self._start
        position = emitted_here = 0
        while position < len(frames):
            scores, lengths = self._joint(frame=frames[position, None], prediction=prediction)
            if barred is not None:
                scores += barred
            token, duration = int(scores.argmax()), self._durations[lengths.argmax()]
            if token != self._blank:
                yield Token(token, position, duration, float(scores[0, token]))
                prediction, state = self._predict(token=np.array([token]), state=state)
                emitted_here += 1
            if duration or token == self._blank or emitted_here == self._most_per_frame:
                position += max(duration, 1)
                emitted_here = 0

    def words(self, frames: Floats, language: str | None = None) -> list[Heard]:
        """With a language, only its own alphabet and the Latin one are written."""
        groups: list[list[Token]] = []
        for token in self._decode(
            frames, self._barred[_SCRIPTS.get(language or "")] if language else None
        ):
            if not groups or self._spellings[token.id].startswith(WORD_START):
                groups.append([])
            groups[-1].append(token)
        words: list[Heard] = []
        for group in groups:
            text = "".join(self._spellings[token.id] for token in group).replace(WORD_START, "")
            # Punctuation is written whenever the model gets to it, often well after the word.
            voiced = [t for t in group if any(map(str.isalnum, self._spellings[t.id]))]
            if voiced:
                first, last = group[0], voiced[-1]
                words.append(
                    Heard(
                        text,
                        first.frame * FRAME_SECONDS,
                        (last.frame + max(last.frames, 1)) * FRAME_SECONDS,
                        math.exp(min(token.log_probability for token in voiced)),
                    )
                )
            elif words and text:
                before = words[-1]
                words[-1] = before._replace(text=before.text + text)
        return words


def mixes_scripts(words: list[Heard]) -> bool:
    return len({bool(CYRILLIC.search(w.text) or GREEK.search(w.text)) for w in words}) > 1


_load = once(Parakeet)


def load() -> Parakeet:
    return _load(prepare(PARAKEET))
