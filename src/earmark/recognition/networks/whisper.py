"""Whisper: encoding a window of speech, telling its language, and the decoding steps."""

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from earmark.core.arrays import Floats, Samples
from earmark.core.sample import SAMPLE_RATE
from earmark.models.catalogue import Model
from earmark.models.devices import session_on
from earmark.models.languages import known_code
from earmark.models.runtime import device, loaded
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.models.trials import checked
from earmark.models.whisper_cache import Cache, decoder_inputs, empty_past
from earmark.models.whisper_padding import thinning
from earmark.recognition.decoding.beam import Choice
from earmark.recognition.decoding.biasing import UNBIASED, Biasing, Tokens
from earmark.recognition.decoding.sure_names import decode
from earmark.recognition.hypotheses import Recognised, with_changes_marked
from earmark.recognition.networks.whisper_times import token_times, words_of

WINDOW = 30 * SAMPLE_RATE
PAIR_OF_FRAMES = 640
# A phrase said this many times running, over at least this many tokens, is a loop.
LOOP_REPEATS, LOOP_TOKENS, LONGEST_LOOP = 3, 16, 60


@dataclass(frozen=True)
class Encoded:
    heard: Cache
    frames: int  # those that hold audio and not padding
    frame_seconds: float


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    log_probabilities: list[float]
    # Where the alignment heads looked for each token and for the end: (heads, tokens + 1, frames).
    attention: Floats
    frame_seconds: float
    looped: bool
    unbiased: "Decoded | None" = None

    @property
    def likelihood(self) -> float:
        """The mean log-probability of a token."""
        return float(np.mean(self.log_probabilities)) if self.tokens else -math.inf


class _Memory(NamedTuple):
    encoded: Encoded
    past: Cache
    feed: list[int]
    tokens: list[int]
    may_repeat: bool = True


class Whisper:
    def __init__(self, folder: Path, where: str) -> None:
        self._folder = folder
        self._features = Session(folder / "features.onnx")
        # Keys and values never leave the device: only a step's scores and attention do.
        self._encode = session_on(where, folder / "encode.onnx", fetched=0)
        self._decode = session_on(where, folder / "decode.onnx", fetched=2)
        self._config = config = json.loads((folder / "config.json").read_bytes())
        self._start, self._end = config["decoder_start_token_id"], config["eos_token_id"]
        self._languages: dict[str, int] = {
            known_code(name[2:-2]) or name[2:-2]: token
            for name, token in config["lang_to_id"].items()
        }
        self._barred = np.zeros(self._end + 1, np.float32)
        self._barred[[token for token in config["suppress_tokens"] if token < self._end]] = -np.inf

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._folder / "tokenizer.json"))

    @cached_property
    def _no_opening(self) -> list[int]:
        """It writes these in place of speech that it finds hard."""
        dots = (self._tokenizer.token_to_id(text) for text in ("...", "Ġ...", ".", "Ġ."))
        return [self._end, *filter(None, dots)]

    def encode(self, samples: Samples, size: int = WINDOW) -> Encoded:
        """A shorter `size` will do to tell the language, but makes decoding steps."""
        size -= size % PAIR_OF_FRAMES
        (features,) = self._features(audio=np.pad(samples, (0, size - len(samples))))
        pairs = size // PAIR_OF_FRAMES, len(samples) // PAIR_OF_FRAMES
        others = thinning(*pairs) if self._config["is_thinned"] else {}
        heard = self._encode(features=features, **others)
        per_frame = size // heard[0].shape[1]
        return Encoded(heard, -(-len(samples) // per_frame), per_frame / SAMPLE_RATE)

    def languages(self, encoded: Encoded) -> dict[str, float]:
        """The probability that each language is the one spoken."""
        inputs = decoder_inputs(encoded.heard, empty_past(encoded.heard))
        scores = self._decode(tokens=np.array([self._start]), **inputs)[0][0]
        shares = np.exp(_normalised(scores[list(self._languages.values())]))
        return dict(zip(self._languages, shares.tolist(), strict=True))

    @cached_property
    def tokens(self) -> Tokens:
        # The tokenizer writes each byte as a visible character, and those that are not from 256 on.
        visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
        hidden = (byte for byte in range(256) if byte not in visible)
        as_bytes = str.maketrans({256 + n: byte for n, byte in enumerate(hidden)})
        texts = (self._tokenizer.id_to_token(n) or "" for n in range(self._end))
        return Tokens(
            [*(text.translate(as_bytes).encode("latin-1") for text in texts), b" "],
            lambda text: self._tokenizer.encode(f" {text}", add_special_tokens=False).ids,
            "whisper",
        )

    def look(self, memory: _Memory) -> tuple[Floats, tuple[_Memory, Floats]]:
        encoded, past, feed, tokens, may_repeat = memory
        scores, attention, *past = self._decode(
            tokens=np.array(feed), **decoder_inputs(encoded.heard, past)
        )
        scores = scores[-1, : self._end + 1] + self._barred
        if not tokens:
            scores[self._no_opening] = -np.inf
        if not may_repeat:
            scores[_repeating(tokens)] = -np.inf
        return _normalised(scores), (
            memory._replace(past=past),
            attention[:, -1, : encoded.frames],
        )

    def follow(self, note: tuple[_Memory, Floats], token: int) -> tuple[_Memory, float, Floats]:
        memory, attention = note
        is_full = memory.past[0].shape[1] == self._config["max_target_positions"]
        is_over = token == self._end or is_full or _repeated(memory.tokens)
        following = memory._replace(feed=[token], tokens=[*memory.tokens, token])
        return following, math.inf if is_over else len(following.tokens), attention

    def decode(
        self,
        encoded: Encoded,
        language: str,
        task: str = "transcribe",
        biasing: Biasing = UNBIASED,
        may_repeat: bool = True,
    ) -> Decoded:
        # Before large-v3, Cantonese was a part of Chinese.
        spoken, config = self._languages.get(language, self._languages["zh"]), self._config
        feed = [self._start, spoken, config["task_to_id"][task], config["no_timestamps_token_id"]]
        memory = _Memory(encoded, empty_past(encoded.heard), feed, [], may_repeat)
        choices, plain = decode(self, memory, biasing.scorer(lambda: self.tokens))
        unbiased = self._decoded(plain, encoded) if plain else None
        return replace(self._decoded(choices, encoded), unbiased=unbiased)

    def _decoded(self, choices: list[Choice], encoded: Encoded) -> Decoded:
        tokens = [choice.token for choice in choices[:-1]]
        repeated = 0 if choices[-1].token == self._end else _repeated(tokens)
        kept = len(tokens) - repeated
        return Decoded(
            tokens[:kept],
            [choice.log_probability for choice in choices[:kept]],
            np.stack([choice.mark for choice in choices[: kept + 1]], 1),
            encoded.frame_seconds,
            bool(repeated),
        )

    def spellings(self, decoded: Decoded) -> list[str]:
        """The text of each token. A character that takes several belongs to the last of them."""
        texts: list[str] = []
        first = 0
        for last in range(1, len(decoded.tokens) + 1):
            text = self._tokenizer.decode(decoded.tokens[first:last])
            if text.endswith("\ufffd") and last - first < 8:
                texts.append("")
            else:
                texts.append(text.replace("\ufffd", ""))
                first = last
        return texts

    def words(self, decoded: Decoded) -> list[Recognised]:
        if not decoded.tokens:
            return []
        seconds = token_times(decoded.attention, decoded.frame_seconds)
        words = words_of(self.spellings(decoded), seconds, np.exp(decoded.log_probabilities))
        plain = decoded.unbiased
        return with_changes_marked(words, self.words(plain)) if plain else words


def _normalised(scores: Floats) -> Floats:
    shifted: Floats = scores - scores.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted


def _repeating(tokens: list[int]) -> list[int]:
    """The tokens that would begin a phrase for the third time running."""
    periods = range(1, min(LONGEST_LOOP, len(tokens) // 2) + 1)
    return [tokens[-n] for n in periods if tokens[-n:] == tokens[-2 * n : -n]]


def _repeated(tokens: list[int]) -> int:
    """If the tokens end in a loop, how many of them come after its first time round."""
    for period in range(1, min(LONGEST_LOOP, len(tokens) // LOOP_REPEATS) + 1):
        again = period * (max(LOOP_REPEATS, -(-LOOP_TOKENS // period)) - 1)
        if tokens[-again:] == tokens[-again - period : -period]:
            return again
    return 0


_load = loaded(checked(Whisper, lambda own, x: own.decode(own.encode(x, len(x)), "en")))


def load(model: Model) -> Whisper:
    return _load(prepare(model), device())
