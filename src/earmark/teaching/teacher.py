"""From a speaker's readings to a language, with the error rate to expect of it."""

import hashlib
import random
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from earmark.audio.pieces import cut
from earmark.core import progress
from earmark.core.arrays import Samples
from earmark.models.catalogue import ENCODER_FEATURES
from earmark.models.runtime import in_parallel
from earmark.models.store import home, identity
from earmark.recognition.language_id import identified, signature
from earmark.recognition.networks.encoder_features import SAMPLES_PER_FRAME
from earmark.recognition.networks.whisper import WINDOW
from earmark.recognition.recognisers import taught
from earmark.recognition.taught.alphabet import Alphabet
from earmark.recognition.taught.language import Language
from earmark.teaching import network
from earmark.teaching.knowledge import Knowledge, ngrams_of
from earmark.teaching.network import Example, Head, features_of, perturbed
from earmark.teaching.readings import Reading, check_enough, read_speech

HELD_OUT, MOST_HELD_OUT, LEAST_SPEAKERS = 0.1, 60, 5
# The speech is heard in perturbed copies until there is this much of it.
HEARD_SECONDS, LEAST_COPIES, MOST_COPIES = 8000, 2, 10
# The held-out clips are learned from too, in a last part of the steps, after they are scored.
PASSES, LAST_PART = 12, 0.15
# Speech sounds different to the encoder in a window by itself, so some is heard that way.
MOST_ALONE, IDENTIFIED_CLIPS = 130, 60


def _held_out(readings: Sequence[Reading]) -> tuple[list[int], bool]:
    """Whole speakers if there are enough, and otherwise texts that are read nowhere else."""
    speakers = Counter(reading.speaker for reading in readings)
    wanted = min(max(HELD_OUT * len(readings), 2), MOST_HELD_OUT)
    small = [speaker for speaker, count in speakers.items() if speaker and count <= 2 * wanted]
    by_speaker = len(small) >= LEAST_SPEAKERS
    keys = [reading.speaker if by_speaker else reading.text for reading in readings]
    groups = small if by_speaker else list(dict.fromkeys(keys))[1:]
    held: list[int] = []
    for key in random.Random(0).sample(groups, len(groups)):
        if len(held) < wanted:
            held += [at for at, own in enumerate(keys) if own == key]
    return held, by_speaker


def _error_rate(language: Language, tests: Sequence[tuple[Reading, Example]]) -> float:
    """Of characters, without spaces."""
    model, errors, total = taught.LanguageDecoder(language), 0, 0
    for reading, example in tests:
        heard = "".join(word.text for word in model.words(example.features.float().numpy()))
        truth = reading.text.replace(" ", "")
        errors, total = errors + Levenshtein.distance(heard, truth), total + len(truth)
    return round(100 * errors / max(total, 1), 1)


def _examples(readings: Sequence[Reading], alphabet: Alphabet) -> list[Example]:
    """All as they were read, and then each perturbed copy of them all."""
    seconds = sum(reading.seconds for reading in readings)
    copies = min(max(round(HEARD_SECONDS / seconds), LEAST_COPIES), MOST_COPIES)
    sizes: list[int] = []

    def clips() -> Iterator[Samples]:
        for number, reading in enumerate([*readings] * copies):
            is_plain = number < len(readings)
            clip = reading.samples if is_plain else perturbed(reading.samples, number)
            sizes.append(-(-len(clip) // SAMPLES_PER_FRAME))
            is_alone = is_plain and number % -(-len(readings) // MOST_ALONE) == 0
            yield np.pad(clip, (0, -len(clip) % WINDOW)) if is_alone else clip

    heard = progress.each("Listening", features_of(clips()), copies * len(readings))
    units = [alphabet.numbers(reading.text) for reading in readings] * copies
    return [Example(rows[: sizes[at]].clone(), units[at]) for at, rows in enumerate(heard)]


def teach(code: str, data: Path, related: Sequence[Path], knowledge: Knowledge) -> Language:
    own = read_speech(data)
    check_enough(own, data)
    alphabet = Alphabet.of(reading.text for reading in own)
    knowledge.check(alphabet)
    borrowed = [
        reading._replace(text=alphabet.transliterated(reading.text))
        for path in related
        for reading in read_speech(path)
    ]
    readings = own + [reading for reading in borrowed if reading.text.strip()]
    held, by_speaker = _held_out(own)
    examples = _examples(readings, alphabet)
    training_data = [e for number, e in enumerate(examples) if number % len(readings) not in held]

    torch.manual_seed(0)
    sample = random.Random(0).sample(training_data, min(len(training_data), 100))
    head = Head(torch.cat([example.features for example in sample]).float(), len(alphabet.units))
    digest = hashlib.sha256(ascii([(r.text, len(r.samples)) for r in readings]).encode())
    work = home() / "teaching" / code
    steps = PASSES * len(training_data) // network.BATCH
    network.train(
        head, training_data, steps, True, work, (digest.hexdigest(), identity(ENCODER_FEATURES))
    )

    texts = [reading.text for at, reading in enumerate(own) if at not in held]
    language = knowledge.added_to(
        Language(
            code,
            identity(ENCODER_FEATURES),
            alphabet,
            head.weights(),
            [ngrams_of(texts, alphabet)],
            {},
            {},
        )
    )
    tests = [(own[at], examples[at]) for at in held]
    report = {
        "minutes": round(sum(reading.seconds for reading in own) / 60, 1),
        "held_out_clips": len(held),
        "held_out_speakers": by_speaker,
        "cer": _error_rate(language, tests),
        "cer_without_language_model": _error_rate(replace(language, ngrams=[], names=[]), tests),
    }

    last = [e for number, e in enumerate(examples) if number % len(readings) < len(own)]
    network.train(head, last, round(LAST_PART * steps), False, work, digest.hexdigest())
    clips = random.Random(0).sample(own, min(len(own), IDENTIFIED_CLIPS))
    pieces = (piece for reading in clips for piece in list(cut([reading.samples]))[:1])
    language = replace(
        language,
        weights=head.weights(),
        ngrams=[ngrams_of((reading.text for reading in own), alphabet), *language.ngrams[1:]],
        signature=signature(list(in_parallel(identified, pieces))),
        report=report,
    )
    shutil.rmtree(work, ignore_errors=True)
    return language
