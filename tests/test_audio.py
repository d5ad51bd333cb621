import numpy as np
import pytest
from helpers import RATE, read_audio, silence, write, write_audio

from earmark import EarmarkError
from earmark.audio import pieces
from earmark.audio.clips import KINDS, write_clip


def lag(heard, original):
    """Seconds by which `heard` runs behind `original`."""
    size = 1 << (len(heard) + len(original)).bit_length()  # a power of two is much faster
    spectrum = np.fft.rfft(heard, size) * np.fft.rfft(original, size).conj()
    peak = int(np.fft.irfft(spectrum, size).argmax())
    return (peak if peak < len(heard) else peak - size) / RATE


CONTAINERS = [
    ("a.wav", "pcm_s24le", 48_000),
    ("a.wav", "pcm_mulaw", 8_000),
    ("a.flac", "flac", 44_100),
    ("a.mp3", "libmp3lame", 44_100),
    ("a.m4a", "aac", 44_100),
    ("a.ogg", "libopus", 48_000),
    ("a.webm", "libopus", 48_000),
    ("a.ts", "mp2", 48_000),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "codec", "rate"), CONTAINERS)
def test_containers_give_the_same_sound_at_the_same_times(tmp_path, samples, name, codec, rate):
    heard = read_audio(write_audio(tmp_path / name, samples, codec, rate))
    assert abs(lag(heard, samples)) < 0.03
    assert len(heard) == pytest.approx(len(samples), abs=0.1 * RATE)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "codec", "rate"), CONTAINERS)
def test_a_clip_starts_where_it_should(tmp_path, samples, name, codec, rate):
    write_clip(write_audio(tmp_path / name, samples, codec, rate), 20, 21.5, tmp_path / "clip.wav")
    clip = read_audio(tmp_path / "clip.wav")
    assert lag(samples, clip) == pytest.approx(20, abs=0.03)
    assert len(clip) == pytest.approx(1.5 * RATE, abs=2)


@pytest.mark.parametrize("extension", KINDS)
def test_clips_in_every_format(tmp_path, samples, extension):
    write_clip(write_audio(tmp_path / "a.wav", samples), 9, 11, tmp_path / f"clip{extension}")
    assert lag(samples, read_audio(tmp_path / f"clip{extension}")) == pytest.approx(9, abs=0.03)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "does not exist"), ("", "is empty"), ("hi " * 50, "not an audio")]
)
def test_unusable_files_name_the_cause(tmp_path, content, cause):
    if content is not None:
        write(tmp_path / "a.mp3", content)
    with pytest.raises(EarmarkError, match=cause):
        read_audio(tmp_path / "a.mp3")


def test_pieces_keep_the_speech_and_drop_the_silence(samples):
    audio = np.concatenate([silence(30), samples, silence(50), samples])
    found = list(pieces.cut([audio]))
    kept = np.concatenate([piece.places for piece in found])
    assert (np.diff(kept) > 0).all()
    assert len(kept) * pieces.FRAME < 2 * len(samples)
    assert sum((piece.samples**2).sum() for piece in found) > 0.995 * (audio**2).sum()


def test_pieces_do_not_depend_on_how_audio_arrives(samples):
    whole, dribbled = pieces.cut([samples]), pieces.cut(np.array_split(samples, 97))
    assert [p.places.tolist() for p in whole] == [p.places.tolist() for p in dribbled]
