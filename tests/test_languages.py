import json
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pysubs2
import pytest
from helpers import RATE, SCRIPT, silence, speak, srt, word_errors, write, write_audio

import earmark
from earmark import Archive, EarmarkError, Segment, Transcript, read_transcript, render
from earmark.audio.pieces import cut
from earmark.audio.windows import FULL, pack
from earmark.models.catalogue import TRANSLATOR
from earmark.models.languages import language_code, language_codes
from earmark.models.whisper_padding import STEP, thinning
from earmark.recognition.networks import whisper
from earmark.recognition.networks.whisper_times import token_times, words_of
from earmark.text.chinese import in_script, wants_traditional

GERMAN = (
    "Die Brücke ist seit Dienstag geschlossen. Vierzig Familien schlafen in der Schule. "
    "Der Arzt kommt am Freitag mit dem Boot."
)
TURKISH = "Bugün hava çok güzel ve çocuklar okula gidiyor. Yarın sabah İstanbul'a gideceğim."
AMHARIC = "ዛሬ ጠዋት ወንዙ ሞልቶ ድልድዩ ተዘግቷል። ብዙ ቤተሰቦች በትምህርት ቤት ውስጥ ተጠልለዋል። ውሃና ምግብ ያስፈልጋቸዋል።"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("languages")


@pytest.fixture(scope="module")
def german(folder):
    parts = [speak(folder, f"{sentence}.", "de") for sentence in GERMAN.split(".")[:-1]]
    return write_audio(folder / "german.wav", np.concatenate([np.r_[p, silence(3)] for p in parts]))


@pytest.mark.parametrize(
    "name", ["zh-CN", "ZH", "Mandarin", " mandarin chinese", "zh_Hant", "中文"]
)
def test_ways_to_name_a_language(name):
    assert language_code(name) == "zh"


def test_several_languages_can_be_named():
    assert language_codes("Swahili, en,sw,") == ("sw", "en")
    assert language_codes("Chinese (Traditional, Taiwan)") == ("zh",)
    with pytest.raises(EarmarkError, match="Did you mean Swahili"):
        language_codes("en,Swahily")


@pytest.mark.models
def test_a_recording_that_changes_language(folder, samples):
    turkish = speak(folder, TURKISH, "tr")
    parts = [
        silence(40),
        samples[: 13 * RATE],
        silence(1),
        turkish,
        silence(1),
        speak(folder, GERMAN, "de"),
    ]
    heard = earmark.transcribe(write_audio(folder / "mixed.wav", np.concatenate(parts)))
    runs = {code: list(run) for code, run in groupby(heard.segments, lambda s: s.language)}
    assert list(runs) == ["en", "tr", "de"]
    assert word_errors(TURKISH, " ".join(s.text for s in runs["tr"])) <= 3
    assert runs["tr"][0].start == pytest.approx(54, abs=0.4)
    assert runs["tr"][-1].end == pytest.approx(54 + len(turkish) / RATE, abs=0.8)
    assert all(a.end <= b.start for a, b in pairwise(heard.words))


@pytest.mark.models
@pytest.mark.parametrize("language", [None, "Amharic"])
def test_an_unknown_language_is_marked_everywhere_and_never_indexed(
    folder, archive, caplog, language
):
    amharic = speak(folder, AMHARIC, "am")
    (recording,) = archive.add(
        write_audio(folder / "am.wav", amharic), language=language
    ).recordings
    assert recording.not_understood > 0.8 * len(amharic) / RATE
    assert "was not understood" in caplog.text and "--language" in caplog.text
    stored = archive.transcript(recording)
    assert (stored.text, stored.language, archive.search("river")) == ("", None, [])
    assert json.loads(render(stored, "json"))["segments"][0]["understood"] is False
    assert all("[not understood]" in render(stored, format) for format in ("txt", "srt", "vtt"))


@pytest.mark.parametrize("format", ["json", "srt", "vtt", "txt"])
def test_the_mark_does_not_come_back_as_words(tmp_path, format):
    marked = Transcript(
        (Segment("", 0, 20, understood=False), Segment.spread("Good night.", 21, 22))
    )
    assert (
        read_transcript(write(tmp_path / f"a.{format}", render(marked, format))).text
        == "Good night."
    )


def rough_and_sure():
    rough, sure = Segment.spread("Bugun havo sovuq.", 0, 2), Segment.spread("Good night.", 3, 4)
    words = tuple(replace(word, rough=True) for word in rough.words)
    return Transcript((replace(rough, words=words, language="uz"), replace(sure, language="en")))


@pytest.mark.parametrize("format", ["json", "srt", "vtt", "txt", "csv", "eaf", "textgrid"])
def test_rough_words_are_marked_and_the_mark_is_no_word(tmp_path, format):
    text = render(rough_and_sure(), format)
    assert text.count({"json": '"rough": true', "csv": '"yes"'}.get(format, "[rough]")) == 1
    again = read_transcript(write(tmp_path / f"a.{format}", text))
    assert again.text == rough_and_sure().text
    assert format != "json" or [s.rough for s in again.segments] == [True, False]


@pytest.mark.models
def test_a_segment_is_rough_until_it_is_corrected(archive, tmp_path):
    archive.add(write(tmp_path / "a.json", render(rough_and_sure(), "json")))
    assert [s.rough for s in archive.transcript(1).segments] == [True, False]
    assert archive.search("bugün hava")[0].start == 0
    archive.correct(1, 0, text="Bugun havo juda sovuq.")
    assert not archive.transcript(1).segments[0].rough


def test_words_typed_into_a_gap_are_kept(tmp_path):
    typed = "[not understood] The mayor left."
    for path in (write(tmp_path / "a.txt", typed), srt(tmp_path / "a.srt", (0, 5, typed))):
        assert read_transcript(path).text == "The mayor left."


@pytest.mark.parametrize("format", ["json", "srt", "vtt", "txt"])
def test_a_translation_does_not_come_back_as_speech(tmp_path, format):
    segment = replace(Segment.spread(GERMAN, 1, 9), language="de", translation="It is closed. " * 8)
    text = render(Transcript((segment,)), format)
    assert read_transcript(write(tmp_path / f"a.{format}", text)).text == GERMAN


@pytest.mark.models
def test_whispers_words_and_times_agree_with_parakeets(samples, transcript):
    model = whisper.load(TRANSLATOR)
    words = model.words(model.decode(model.encode(samples), "en"))
    assert word_errors(SCRIPT, " ".join(word.text for word in words)) == 0
    lags = [mine.start - other.start for mine, other in zip(words, transcript.words, strict=True)]
    assert np.abs(lags).mean() < 0.12


@pytest.mark.parametrize(
    ("tokens", "kept"),
    [
        ([1, 2, *[7] * 16], 3),
        ([9, *[1, 2, 3, 4, 5, 6] * 3], 7),
        ([5, 5, 5, 5], 4),
        ([*range(9)] * 2, 18),
    ],
)
def test_loops_are_cut_and_real_repeats_kept(tokens, kept):
    assert len(tokens) - whisper._repeated(tokens) == kept


def test_a_phrase_can_be_kept_from_a_third_round():
    assert whisper._repeating([9, 1, 2, 1, 2]) == [1]
    assert whisper._repeating([1, 2, 1]) == whisper._repeating([]) == []


def test_skipped_speech_stays_uncovered_and_unsupported_text_goes():
    peaks = [10, 20, 30, 40, 50, 60, 70, 80, 400, 410, 420, 10, 20, 30, 40, 50, 60, 70, 421]
    attention = np.eye(500, dtype=np.float32)[peaks][None]
    spellings = [f" w{number}" for number in range(len(peaks) - 1)]
    words = words_of(spellings, token_times(attention, 0.02), np.ones(len(spellings)))
    assert 10 <= len(words) <= 11
    assert words[8].start - words[7].end > 5


def test_thai_is_parted_at_its_pauses():
    onsets = np.array([0, 0.2, 0.4, 1.1, 1.5, 1.7])
    words = words_of(["ไม", "่", "มี", "ฉ", "ั", "น"], np.c_[onsets, onsets + 0.2], np.ones(6))
    assert [(word.text, word.start) for word in words] == [("ไม่มี", 0), ("ฉัน", 1.1)]


def test_windows_are_full_and_hold_all_the_speech(samples):
    pieces = list(cut([np.tile(samples, 5)]))
    windows = list(pack(pieces))
    assert all(0.75 * FULL < len(window) <= FULL for window in windows[:-1])
    spoken = [sum(part.spoken_seconds for part in parts) for parts in (pieces, windows)]
    assert spoken[1] == pytest.approx(spoken[0])


def test_mandarin_comes_out_in_one_script():
    mixed = [*"頭發很长", "嗎?", "3.5"]
    assert "".join(in_script(mixed, wants_traditional("zh-CN"))) == "头发很长吗？3.5"
    assert "".join(in_script(mixed, wants_traditional("zh-TW"))) == "頭髮很長嗎？3.5"


@pytest.mark.models
def test_translation_sits_beside_its_segment(german):
    heard = earmark.transcribe(german, translate=True)
    for original, english in (("Schule", "school"), ("Freitag", "friday")):
        (segment,) = (segment for segment in heard.segments if original in segment.text)
        assert english in segment.translation.lower()
    # From this robotic voice, the translator makes "The feast is closed".
    assert heard.segments[0].english_withheld or "bridge" in heard.segments[0].translation
    assert "\n  [machine English] " in render(heard, "txt")


@pytest.mark.parametrize(
    "original", ["Ja.", "Die Brücke ist seit Dienstag geschlossen, " * 4, "桥关闭了" * 20]
)
def test_bilingual_cues_fit_and_lose_nothing(original):
    english = "The bridge has been closed since Tuesday, or so they say in town."
    segment = Segment.spread(original, 1, 17)
    both = Transcript(
        (Segment(segment.text, 1, 17, "de", words=segment.words, translation=english),)
    )
    cues = pysubs2.SSAFile.from_string(render(both, "srt"))
    lines = [cue.plaintext.split("\n") for cue in cues]
    assert all(len(cue) <= 2 and max(map(len, cue)) <= 42 for cue in lines)
    assert all(0 < cue.duration <= 7000 for cue in cues)
    assert sorted(
        "".join(map("".join, lines)).replace("[machine en]", "").replace(" ", "")
    ) == sorted((original + english).replace(" ", ""))


@pytest.mark.models
def test_an_english_question_about_german_speech(archive, german):
    archive.add(german)
    best = archive.ask("Where do the families sleep?")[0]
    assert best.recording.name == "german.wav" and best.text.endswith("in der Schule.")
    assert "sleep" in best.translation and best.english.endswith("school")
    stored = archive.transcript("german.wav")
    assert (best.start, best.end) == (stored.segments[1].start, stored.segments[1].end)
    assert not any(segment.translation for segment in stored.segments), "asking changes nothing"
    assert "[machine English]" not in render(stored, "txt")
    assert render(archive.transcript("german.wav", translate=True), "txt").count(" English]") == 3


@pytest.fixture(scope="module")
def typed(folder):
    texts = {
        "zh": "昨天下了大雨。工程师在星期二关闭了大桥。四十个家庭住在学校里。",
        "ja": "今日は天気がいいです。東京の病院には薬がありません。",
        "ru": "Вчера шёл сильный дождь. Паром отправляется в полдень. Билеты продают у причала.",
        "ar": "ذَهَبَ الطَّبِيبُ إِلَى المُسْتَشْفَى فِي الصَّبَاحِ.",
        "hi": "बाज़ार में आज सब्ज़ियाँ बहुत महँगी हैं।",
        "th": "วันนี้ตลาดปิดเพราะน้ำท่วม",
    }
    with Archive(folder / "typed") as archive:
        archive.add(write(folder / f"{code}.txt", text) for code, text in texts.items())
        yield archive


@pytest.mark.models
@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("大桥", "zh"),
        ("關閉", "zh"),
        ("病院", "ja"),
        ("ШЕЛ", "ru"),
        ("الطبيب", "ar"),
        ("महँगी", "hi"),
        ("น้ำท่วม", "th"),
    ],
)
def test_search_in_every_script(typed, query, code):
    assert typed.search(query)[0].recording.language == code
    assert [hit.recording.language for hit in typed.search(f'"{query}"')] == [code]


@pytest.mark.models
@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("谁关闭了大桥？", "工程师在星期二关闭了大桥。"),
        ("Когда отправляется паром?", "Паром отправляется в полдень."),
        ("Where do the forty families live?", "四十个家庭住在学校里。"),
    ],
)
def test_foreign_text_answers_from_its_best_sentence(typed, question, sentence):
    assert typed.ask(question)[0].context == sentence


@pytest.mark.models
def test_foreign_text_abstains_too(typed):
    assert typed.ask("Who painted the Mona Lisa?") == []


@pytest.mark.models
def test_text_with_no_audio_cannot_be_translated(archive, tmp_path):
    archive.add(srt(tmp_path / "a.srt", (0, 5, GERMAN)))
    with pytest.raises(EarmarkError, match="only from its audio"):
        archive.transcript(1, translate=True)


@pytest.mark.models
def test_text_in_a_language_that_is_not_listed_gets_none(archive, tmp_path):
    asked = "Please tell me what happened to the village when the river rose."
    luganda = (
        "Enkuba yatonnya nnyo ekiro kyonna era amazzi ne gayingira mu nnyumba zaffe. "
        "Abaana baali tebalina mmere ya kulya okumala ennaku ssatu. "
        "Twagenda ku ssomero okufuna obuyambi naye tewaali muntu yenna."
    )
    (recording,) = archive.add(write(tmp_path / "a.txt", f"{asked} {luganda}")).recordings
    assert [s.language for s in archive.transcript(recording.id).segments] == ["en", *[None] * 3]


@pytest.mark.parametrize("spoken", [0, 57, 745, 750])
def test_whisper_encodes_all_speech_and_a_near_stand_in_for_each_frame_of_padding(spoken):
    kept, stand_ins = thinning(750, spoken).values()
    behind = np.arange(750) - kept[stand_ins]
    assert not behind[:spoken].any() and 0 <= behind.min() <= behind.max() < STEP
    assert len(kept) <= spoken + (750 - spoken) / 2 + 3
