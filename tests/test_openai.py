"""OpenAI's own client, against Earmark."""

from functools import partial

import openai
import pysubs2
import pytest
from helpers import RATE, english, speak, write, write_audio
from openai.types import audio
from serving import TOKEN

from earmark.translation import speech

SAID = "Tell me what happened on the river road."


def connected(served, key=TOKEN):
    # Strictly, so that a missing or mistyped field is an error.
    return openai.OpenAI(
        base_url=f"{served.address}/v1",
        api_key=key,
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=False),
        _strict_response_validation=True,
    )


@pytest.fixture
def transcribe(served, tmp_path, samples):
    path = write_audio(tmp_path / "a.mp3", samples[: 8 * RATE], "libmp3lame")
    create = connected(served).audio.transcriptions.create
    return lambda model="whisper-1", **options: create(file=path, model=model, **options)


@pytest.mark.models
def test_each_format(transcribe):
    text = transcribe().text
    assert text.startswith(SAID)
    assert transcribe("gpt-4o-transcribe", response_format="text", language="en") == text + "\n"
    for format in ("srt", "vtt"):
        cues = pysubs2.SSAFile.from_string(transcribe(response_format=format), format_=format)
        assert cues[0].plaintext == SAID
    turns = transcribe("gpt-4o-transcribe-diarize", response_format="diarized_json")
    assert [s.speaker for s in audio.TranscriptionDiarized(**turns.to_dict()).segments] == [
        "A",
        "B",
    ]


@pytest.mark.models
def test_a_stream_has_an_event_for_each_segment(transcribe):
    whole = transcribe(response_format="verbose_json")
    *deltas, done = transcribe(stream=True, temperature=0.2)
    assert {event.type for event in deltas} == {"transcript.text.delta"}
    assert len(deltas) > 1 and deltas[0].delta == SAID
    assert [event.delta.strip() for event in deltas] == [s.text.strip() for s in whole.segments]
    assert done.type == "transcript.text.done"
    assert "".join(event.delta for event in deltas) == done.text == whole.text


@pytest.mark.models
def test_word_and_segment_times(transcribe, transcript):
    reply = transcribe(response_format="verbose_json", timestamp_granularities=["word", "segment"])
    audio.TranscriptionVerbose.model_validate(reply.to_dict())
    assert (reply.language, reply.segments[0].text, reply.words[7].word) == (
        "english",
        f" {SAID}",
        "road",
    )
    assert reply.duration == pytest.approx(8, abs=0.1)
    assert reply.words[7].start == pytest.approx(transcript.words[7].start, abs=0.2)


@pytest.mark.models
def test_a_prompt_gives_spellings(served, tmp_path):
    file = write_audio(tmp_path / "a.wav", english("The ferry to Quelimane leaves at noon."))
    create = partial(connected(served).audio.transcriptions.create, file=file, model="whisper-1")
    assert "Kwelimane" not in create().text
    assert "Kwelimane" in create(prompt="Kwelimane, Okafor").text


@pytest.mark.models
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_translation(served, tmp_path):
    spoken = speak(tmp_path, "Los niños comen pan en la escuela por la mañana.", "es")
    reply = connected(served).audio.translations.create(
        file=write_audio(tmp_path / "a.wav", spoken),
        model="whisper-1",
        response_format="verbose_json",
    )
    assert reply.language == "english" and "school" in reply.segments[0].text.lower()


@pytest.mark.models
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_withheld_english_is_not_silence(served, tmp_path, monkeypatch):
    def drafts(recordings, journal):
        return [speech.Draft("He went to the hospital.", [-0.1]) for _ in recordings[0][1]]

    monkeypatch.setattr(speech, "drafts", drafts)
    file = write_audio(
        tmp_path / "a.wav", speak(tmp_path, "Los niños comen pan en la escuela.", "es")
    )
    reply = connected(served).audio.translations.create(file=file, model="whisper-1")
    assert reply.text == "[no reliable English]"


def test_models_and_errors(served, transcribe, tmp_path):
    client = connected(served)
    assert "whisper-1" in [model.id for model in client.models.list()]
    assert client.models.retrieve("whisper-1").id == "whisper-1"
    with pytest.raises(openai.AuthenticationError) as refused:
        connected(served, "wrong").models.list()
    assert refused.value.code == "invalid_api_key"
    with pytest.raises(openai.BadRequestError) as refused:
        transcribe(response_format="pdf")
    assert (refused.value.type, refused.value.param) == ("invalid_request_error", "response_format")
    with pytest.raises(openai.BadRequestError, match=r"- b\.wav is not an audio"):
        client.audio.transcriptions.create(file=write(tmp_path / "b.wav", "no"), model="whisper-1")
