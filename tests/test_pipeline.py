"""The seams: sources, stages, recognisers and engines."""

import os
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import write

import earmark
from earmark.audio.decode import Audio
from earmark.audio.pieces import Piece
from earmark.audio.source import Source
from earmark.core.viterbi import steady_labels
from earmark.models import catalogue, runtime, store, vectors
from earmark.pipeline import cluster, tasks
from earmark.pipeline.discovery import discover
from earmark.pipeline.stages import Input, Options, process, stream
from earmark.recognition.hypotheses import Recognised, place
from earmark.recognition.recognisers.protocol import Utterance
from earmark.recognition.scraps import is_scrap, without_lone_scraps


class Counting:
    """A family that knows one language, and one word of it."""

    identifies_language = False
    windows = staticmethod(iter)

    def knows(self, language):
        return language == "ha"

    def recognise(self, window, language, biasing):
        return [Utterance.of(place(window, [Recognised("Ɗaya.", 0.5, 1, 1)]), window, language)]


@pytest.fixture
def fourth_family(monkeypatch):
    model = catalogue.Model("counting", "tests", catalogue.WHISPER.family, "x", "", "counting")
    monkeypatch.setitem(sys.modules, "counting", SimpleNamespace(RECOGNISER=Counting()))
    monkeypatch.setattr(catalogue, "MODELS", (model, *catalogue.MODELS))
    monkeypatch.setattr(tasks, "prepare", lambda model: None)


def test_a_new_family_needs_only_a_module_and_an_entry(fourth_family):
    (result,) = process([Input(earmark.SAMPLE)], Options(language="Hausa"))
    assert {(s.text, s.language) for s in result.transcript.segments} == {("Ɗaya.", "ha")}
    assert list(result.made_by) == ["counting"]


def test_segments_come_while_an_endless_source_goes_on(fourth_family, samples):
    class Endless(Source):
        def blocks(self, quiet=False):
            while self.seconds < 3600:
                self.seconds += len(samples) / 16_000
                yield samples

    source = Endless(earmark.SAMPLE)
    _, segments = next(running := stream([Input(source)], Options(language="ha")))
    assert next(segments).start < 2 and source.seconds < 200
    running.close()


@pytest.mark.models
def test_audio_is_decoded_once_for_words_and_speakers(monkeypatch):
    passes, blocks = [], Audio.blocks
    monkeypatch.setattr(Audio, "blocks", lambda *a, **k: passes.append(1) or blocks(*a, **k))
    transcript = earmark.transcribe(earmark.SAMPLE, language="en", speakers=True)
    assert passes == [1] and len({s.speaker for s in transcript.segments}) == 2


def test_a_label_changes_for_a_run_and_not_for_a_blip():
    rows = {"a": {"a": 0.9, "b": 0.1}, "b": {"a": 0.1, "b": 0.9}, "-": {}}
    labels = [label for _, label in steady_labels("aaba-aabbbb", rows.get, 3.5, 4)]
    assert labels == [*"aaaa", None, *"aabbbb"]


def test_an_engine_keeps_its_settings_to_itself(tmp_path):
    before, usual = dict(os.environ), store.home()
    engine = earmark.Engine(home=tmp_path, threads=3, device="cpu", models={"whisper": "a/b"})

    def settings(_=None):
        return store.home(), runtime.thread_count(), catalogue.WHISPER.source

    on_threads = engine.run(lambda: set(runtime.in_parallel(settings, range(4))))
    assert on_threads == {(tmp_path, 3, "a/b")}
    assert (dict(os.environ), store.home()) == (before, usual)
    with pytest.raises(earmark.EarmarkError, match="No model has the job 'wisper'"):
        earmark.Engine(models={"wisper": "a/b"})


def test_a_bound_object_keeps_the_engine_that_made_it(tmp_path):
    @runtime.bound
    class Homes:
        def __init__(self):
            pass

        def each(self):
            yield store.home()
            yield store.home()

    homes = earmark.Engine(home=tmp_path).run(Homes).each()
    assert next(homes) == tmp_path != store.home() and list(homes) == [tmp_path]


@pytest.mark.models
def test_unloading_frees_a_model_until_it_is_needed_again():
    engine = earmark.Engine()
    model = weakref.ref(engine.run(vectors.load))
    assert model() is engine.run(vectors.load)
    engine.unload()
    assert model() is None and engine.clean("Um, the the bridge.").text == "The bridge."


def test_doubtful_scraps_are_words_only_near_other_speech():
    def at(start, is_doubtful):
        return Utterance([Recognised("Okay.", start, start + 1, 0.5)]), is_doubtful

    said = [at(0, True), at(3, True), at(50, True), at(55, False), at(60, True), at(200, True)]
    found = list(without_lone_scraps(said))
    assert [own.span[0] for own in found] == [0, 3, 50, 55, 60, 200]
    assert [own.span[0] for own in found if own.words] == [50, 55, 60]


def test_a_transcript_finds_its_audio_however_accents_are_spelled(tmp_path):
    audio, text = write(tmp_path / "Jose\u0301.wav", ""), write(tmp_path / "Jos\u00e9.txt", "Hi.")
    assert discover([tmp_path], None)[0] == [(audio, [text])]


def test_deleted_files_on_a_drive_are_not_found(tmp_path):
    for folder in ("$RECYCLE.BIN/S-1-5-21", ".Trashes/501", "#recycle", "Recycling/2024"):
        write(tmp_path / folder / "talk.txt", "Words.")
    found, _ = discover([tmp_path], None)
    assert [own.transcripts for own in found] == [[tmp_path / "Recycling/2024/talk.txt"]]


@pytest.mark.parametrize("address", ["tcp://scheduler.invalid:8786", "127.0.0.1.invalid:8786"])
def test_speech_never_goes_to_another_machine_in_the_clear(monkeypatch, address):
    monkeypatch.setattr(cluster, "Client", lambda *a, **k: pytest.fail("it connected"))
    with pytest.raises(earmark.EarmarkError, match="unencrypted"):
        list(process([Input(earmark.SAMPLE)], Options("en", scheduler=address)))


@pytest.mark.parametrize(
    ("frames", "vad", "sureness", "expected"),
    [(50, 0.8, 0.6, True), (50, 0.99, 0.6, False), (50, 0.8, 0.9, False), (15, 0.99, 0.4, True)],
)
def test_what_counts_as_a_scrap(frames, vad, sureness, expected):
    piece = Piece(np.zeros((frames, 512)), np.full(frames, vad), np.arange(frames))
    assert is_scrap(Utterance([Recognised("Whoa!", 0, 0.4, sureness)]), piece) == expected
