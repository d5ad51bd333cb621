"""Parakeet TDT: the transducer's decoding steps."""

import json
import math
import re
from functools import cached_property
from itertools import compress, count, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from earmark.core.arrays import Floats, Samples
from earmark.models.catalogue import PARAKEET
from earmark.models.languages import EUROPEAN_LANGUAGES
from earmark.models.runtime import device, loaded, once
from earmark.models.sessions import Session
from earmark.models.store import identity, prepare
from earmark.recognition.decoding.beam import Choice, Scorer
from earmark.recognition.decoding.biasing import UNBIASED, Biasing, Tokens
from earmark.recognition.decoding.forced import Lattice
from earmark.recognition.decoding.sure_names import decode
from earmark.recognition.hypotheses import Recognised, with_changes_marked
from earmark.recognition.names.second_look import Decoding, SecondLook
from earmark.recognition.networks import parakeet_encoder
from earmark.text.sentences import ends_sentence

LANGUAGES = EUROPEAN_LANGUAGES
CYRILLIC, GREEK = re.compile("[\u0400-\u052f]"), re.compile("[\u0370-\u03ff\u1f00-\u1fff]")
_SCRIPTS = {"bg": CYRILLIC, "ru": CYRILLIC, "uk": CYRILLIC, "el": GREEK}
FRAME_SECONDS = 0.08
WORD_START, UNKNOWN = "▁", "\ufffd"
_APOSTROPHE = re.compile(f"(?<=[бвмпрф]){UNKNOWN}(?=[яюєї])")
_YO = re.compile(f"{UNKNOWN}(?=[бвгджзклмнпрстфхцчшщ])|(?<=[еоьъсщСЕ]){UNKNOWN}")


class Token(NamedTuple):
    id: int
    frame: int
    frames: int
    log_probability: float


class _Memory(NamedTuple):
    """`said` is the prediction network's output and state, before it has read `unread`."""

    frames: Floats
    barred: Floats | None
    said: list[Floats]
    position: int = 0
    emitted_here: int = 0
    unread: int | None = None


class Parakeet:
    def __init__(self, folder: Path, where: str) -> None:
        self._encoder = parakeet_encoder.load()
        self._predict, self._joint = (Session(folder / f"{n}.onnx") for n in ("predict", "joint"))
        config = json.loads((folder / "config.json").read_bytes())
        self.blank: int = config["blank_token_id"]
        self._durations: list[int] = config["durations"]
        self._most_per_frame: int = config["max_symbols_per_step"]
        state_size = 2 * config["num_decoder_layers"] * config["decoder_hidden_size"]
        self._start = self._predict(
            token=np.array([self.blank]), state=np.zeros((1, state_size), np.float32)
        )
        vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._spellings = {
            number: "" if text.startswith("<") and text.endswith(">") else text
            for text, number in vocabulary.items()
        }
        self._unknown: int | None = vocabulary.get("<unk>")
        self._tokenizer_file, self._size = folder / "tokenizer.json", config["vocab_size"]
        self._barred = {
            script: np.zeros(config["vocab_size"], np.float32) for script in (None, CYRILLIC, GREEK)
        }
        for script in (CYRILLIC, GREEK):
            tokens = [number for number, text in self._spellings.items() if script.search(text)]
            for other in self._barred.keys() - {script}:
                self._barred[other][tokens] = -np.inf

    @cached_property
    def tokens(self) -> Tokens:
        tokenizer = once(lambda: Tokenizer.from_file(str(self._tokenizer_file)))
        return Tokens(
            [
                self._spellings.get(n, "").replace(WORD_START, " ").encode()
                for n in range(self._size)
            ],
            lambda text: tokenizer().encode(text, add_special_tokens=False).ids,
            identity(PARAKEET),
        )

    def recognise(
        self, samples: Samples, language: str | None = None, biasing: Biasing = UNBIASED
    ) -> list[Recognised]:
        return self.words(self.encode(samples, biasing), language, biasing)

    def encode(self, samples: Samples, biasing: Biasing = UNBIASED) -> Floats:
        return biasing.encoded(self._encoder.upper, biasing.encoded(self._encoder.lower, samples))

    def predict(self, said: list[Floats] | None, token: int) -> list[Floats]:
        return self._predict(token=np.array([token]), state=said[1]) if said else self._start

    def joint(self, frame: Floats, said: list[Floats]) -> tuple[Floats, dict[int, float]]:
        (scores,), (lengths,) = self._joint(frame=frame[None], prediction=said[0])
        shares = np.exp(lengths - lengths.max())
        return scores, dict(zip(self._durations, (shares / shares.sum()).tolist(), strict=True))

    def look(self, memory: _Memory) -> tuple[Floats, tuple[_Memory, int]]:
        if memory.unread is not None:
            memory = memory._replace(said=self.predict(memory.said, memory.unread), unread=None)
        frame = memory.frames[memory.position, None]
        (scores,), lengths = self._joint(frame=frame, prediction=memory.said[0])
        if memory.barred is not None:
            scores += memory.barred
        return scores, (memory, self._durations[lengths.argmax()])

    def follow(
        self, note: tuple[_Memory, int], token: int
    ) -> tuple[_Memory, float, tuple[int, int]]:
        (frames, barred, said, position, emitted_here, _), duration = note
        stays = not duration and token != self.blank and emitted_here + 1 < self._most_per_frame
        moved = (position, emitted_here + 1) if stays else (position + max(duration, 1), 0)
        memory = _Memory(frames, barred, said, *moved, None if token == self.blank else token)
        return memory, moved[0] if moved[0] < len(frames) else math.inf, (position, duration)

    def words(
        self, frames: Floats, language: str | None = None, biasing: Biasing = UNBIASED
    ) -> list[Recognised]:
        """With a language, only its own alphabet and the Latin one are written."""
        if biasing.names:
            look, biased, plain = self.second_look(frames, language, biasing)
            words = look.with_names(biasing.names.near_misses(), biased)
        else:
            own, plain = self._decoded(frames, language, biasing.scorer(lambda: self.tokens))
            words = own.words
        return words if words == plain.words else with_changes_marked(words, plain.words)

    def second_look(
        self, frames: Floats, language: str | None, biasing: Biasing
    ) -> tuple[SecondLook, list[Recognised], Decoding]:
        """Also the words of a search that favours the names, and what is heard with no biasing."""
        biased, plain = self._decoded(frames, language, biasing.scorer(lambda: self.tokens))
        others = biasing.scorer(lambda: self.tokens, with_names=False)
        unnamed = self._decoded(frames, language, others)[0] if others else plain
        return SecondLook(unnamed, Lattice(self, frames), self.tokens), biased.words, plain

    def _decoded(
        self, frames: Floats, language: str | None, scorer: Scorer | None
    ) -> tuple[Decoding, Decoding]:
        """With the scorer, and without it."""
        barred = self._barred[_SCRIPTS.get(language)] if language else None
        choices, plain = decode(self, _Memory(frames, barred, self._start), scorer)
        own = self._decoding(choices)
        return own, self._decoding(plain) if plain else own

    def _decoding(self, choices: list[Choice]) -> Decoding:
        tokens = [Token(n, at, size, p) for n, p, (at, size), _ in choices if n != self.blank]
        opens = (not at or self._spellings[t.id][:1] == WORD_START for at, t in enumerate(tokens))
        words: list[Recognised] = []
        firsts = []
        for at, stop in pairwise([*compress(count(), opens), len(tokens)]):
            group = tokens[at:stop]
            parts = [UNKNOWN if t.id == self._unknown else self._spellings[t.id] for t in group]
            opens_sentence = not words or ends_sentence(words[-1].text)
            text = with_missing_letters("".join(parts).replace(WORD_START, ""), opens_sentence)
            # Punctuation is written whenever the model gets to it, often well after the word.
            voiced = [t for t in group if any(map(str.isalnum, self._spellings[t.id]))]
            if voiced:
                first, last = group[0], voiced[-1]
                firsts.append(at)
                words.append(
                    Recognised(
                        text,
                        first.frame * FRAME_SECONDS,
                        (last.frame + max(last.frames, 1)) * FRAME_SECONDS,
                        math.exp(min(token.log_probability for token in voiced)),
                    )
                )
            elif words and text:
                before = words[-1]
                words[-1] = before._replace(text=before.text + text)
        return Decoding([t.id for t in tokens], [t.frame for t in tokens], words, firsts)


def with_missing_letters(word: str, opens_sentence: bool) -> str:
    """Parakeet has no token for Russian ё or the Ukrainian apostrophe, and writes `UNKNOWN`."""
    if UNKNOWN not in word:
        return word
    word = _YO.sub("ё", _APOSTROPHE.sub("'", word)).replace(UNKNOWN, "")
    return word.replace("ё", "Ё", opens_sentence and word.startswith("ё"))


def mixes_scripts(words: list[Recognised]) -> bool:
    return len({bool(CYRILLIC.search(w.text) or GREEK.search(w.text)) for w in words}) > 1


_load = loaded(Parakeet)


def load() -> Parakeet:
    return _load(prepare(PARAKEET), device())
