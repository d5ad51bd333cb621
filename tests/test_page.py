"""The page, in headless Chromium."""

import shutil

import numpy as np
import pytest
from helpers import RATE, SCRIPT, english, silence, srt, word_errors, write, write_audio
from playwright.sync_api import expect, sync_playwright
from serving import TOKEN

import earmark

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.models, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]
expect.set_options(timeout=60_000)
QUESTION_SECONDS = 4
NOTE_PLAYING = """() => {
    const audio = document.querySelector("audio");
    window.played = {};
    audio.addEventListener("play", () => (played.start = audio.currentTime));
    audio.addEventListener("pause", () => (played.end = audio.currentTime));
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    said = np.concatenate([silence(0.5), english("Where are the families sleeping?"), silence(9)])
    microphone = write_audio(tmp_path_factory.mktemp("microphone") / "question.wav", said)
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def visit(browser, served):
    """Open a view. No script may fail, and nothing may be fetched from elsewhere."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors, fetched = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: fetched.append(request.url.removeprefix("blob:")))

    def visit(view=""):
        page.goto(f"{served.address}/?token={TOKEN}#/{view}")
        page.evaluate(NOTE_PLAYING)
        return page

    yield visit
    context.close()
    assert errors == []
    assert all(url.startswith((served.address, "data:")) for url in fetched)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def played(page, edge):
    for _ in range(600):
        if (time := page.evaluate(f"played.{edge}")) is not None:
            return time
        page.wait_for_timeout(50)


def test_upload_and_remove(visit, archive, tmp_path):
    page = visit()
    expect(page.get_by_text("No recordings yet")).to_be_visible()
    assert TOKEN not in page.url
    page.set_input_files("input[type=file]", [earmark.SAMPLE, write(tmp_path / "b.mp3", "no")])
    expect(page.locator(".recordings li")).to_contain_text(["river-road.wav"])
    expect(page.locator(".recordings li")).to_contain_text(["English0:28"])
    assert word_errors(SCRIPT, archive.transcript(1).text) == 0
    expect(page.get_by_text("b.mp3 is not an audio or video file")).to_be_visible()
    press(page, "Dismiss")
    press(page, "Remove river-road.wav")
    press(page, "Remove")
    expect(page.get_by_text("No recordings yet")).to_be_visible()


def test_ask_by_keyboard_and_hear_exactly_the_answer(river, visit, archive):
    (answer,) = archive.ask("Who closed the bridge?", top=1)
    page = visit()
    expect(page.get_by_label("Question or words to find")).to_be_focused()
    page.keyboard.type("Who closed the bridge?\n")
    expect(page.locator(".card mark").first).to_have_text(answer.text)
    while page.evaluate("document.activeElement.ariaLabel") != "Play":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert played(page, "start") == pytest.approx(answer.start - 0.1, abs=0.05)
    assert played(page, "end") == pytest.approx(answer.end + 0.1, abs=0.3)
    with page.expect_download() as clip:
        press(page, "Download the clip")
    assert clip.value.suggested_filename == "river-road 0-09.wav"
    press(page, "Copy the quotation")
    expect(page.get_by_text("Copied")).to_be_visible()
    said, credit, link = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert (said, credit) == (f"“{answer.context}”", "Speaker 2, river-road.wav, 2024-03-05, 0:09")
    page.goto(link)
    expect(page.locator(".word.quoted")).to_have_text(answer.text.split())


def test_a_quotation_across_speakers_names_each(river, visit, transcript):
    page = visit("ask")
    page.get_by_label("Question or words to find").fill("river road")
    press(page, "Search")
    press(page, "Copy the quotation")
    expect(page.get_by_text("Copied")).to_be_visible()
    first, second, *_ = page.evaluate("navigator.clipboard.readText()").splitlines()
    said = [segment.text for segment in transcript.segments]
    assert (first, second) == (f"Speaker 1: “{said[0]}”", f"Speaker 2: “{said[1]} {said[2]}”")


def test_ask_by_microphone(river, visit):
    page = visit("ask")
    press(page, "Speak the question")
    expect(page.get_by_label("Speak the question")).to_have_attribute("aria-pressed", "true")
    page.wait_for_timeout(QUESTION_SECONDS * 1000)
    press(page, "Speak the question")
    expect(page.locator(".card h2").first).to_contain_text("primary school")
    assert "families" in page.get_by_label("Question or words to find").input_value()


def test_the_name_dialogue(archive, visit, tmp_path):
    archive.add(
        write(tmp_path / "a.txt", "Mara Okafor was born in Lagos. Bo Lind was born in Oslo.")
    )
    page = visit("ask")
    press(page, "Ask about a name")
    page.keyboard.type("oak a four\n")
    expect(page.get_by_role("button", name="Mara Okafor")).to_be_visible()
    press(page, "Mara Okafor")
    page.keyboard.type("Where was she born?\n")
    expect(page.locator(".card h2").first).to_have_text("Lagos")


def test_seek_correct_find_and_restore(river, visit, archive, transcript):
    page = visit("recordings/1")
    page.locator(".word", has_text="pillar").click()
    (word,) = [word for word in transcript.words if word.text == "pillar"]
    assert played(page, "start") == pytest.approx(word.start, abs=0.05)
    page.keyboard.press("Space")
    page.keyboard.press("]")
    assert page.evaluate("document.querySelector('audio').playbackRate") == 1.25
    page.locator(".word", has_text="Tuesday").click()
    page.keyboard.press("Space")
    expect(page.locator(".line:has(.now)")).to_contain_text("Tuesday")
    page.keyboard.press("e")
    text = transcript.segments[2].text
    page.get_by_label("Text of this line").fill(text.replace("district engineer", "Okafor family"))
    page.get_by_text("Clean", exact=True).click()
    page.get_by_text("Verbatim").click()
    expect(page.get_by_label("Text of this line")).to_be_focused()
    page.keyboard.press("Enter")
    press(page, "Add to the name list")
    expect(page.get_by_text("with this name in mind")).to_be_visible()
    assert archive.name_list() == [("Okafor", None)]
    press(page, "Speaker 2")
    page.keyboard.type("Ana\n")
    expect(page.locator(".lines .speaker").nth(1)).to_have_text("Ana")
    page.get_by_role("link", name="Ask").click()
    page.get_by_label("Question or words to find").fill('"okafor family"')
    press(page, "Search")
    expect(page.locator(".card .meta")).to_contain_text("Ana")
    page.locator(".card a").click()
    expect(page.locator(".line:has(.now)")).to_contain_text("Okafor")
    page.keyboard.press("e")
    press(page, "Restore the original")
    expect(page.locator(".said").nth(2)).to_have_text(text)


def test_dismiss_an_incident(archive, visit, tmp_path, samples):
    write_audio(tmp_path / "2024-03-05.wav", samples[: 9 * RATE])
    cues = [(1, 3, "There is no drinking water in Beira."), (6, 8, "Food has run out in Maputo.")]
    archive.add(srt(tmp_path / "2024-03-05.srt", *cues), speakers=False)
    page = visit("incidents")
    page.get_by_role("button", name="Beira, MZ").press("Enter")
    expect(page.get_by_role("button", name="2024-03-05:")).to_be_visible()
    card = page.locator(".card", has_text="Water Supply")
    card.get_by_label("Play").click()
    assert played(page, "start") == pytest.approx(0.9, abs=0.05)
    card.get_by_role("button", name="Dismiss").click()
    expect(card).to_contain_text("dismissed")
    page.reload()
    expect(page.locator(".card", has_text="Food Supply · Maputo")).to_be_visible()
    expect(page.locator(".card", has_text="Water Supply · Beira")).to_have_count(0)
    assert [f.place for f in archive.incidents(dismissed=True) if f.verdict] == ["Beira"]


def test_text_stays_text_and_fits_a_phone(archive, visit, tmp_path):
    trap = "<img src=x onerror=alert(1)>"
    archive.add(
        write(tmp_path / f"{trap}{'long' * 30}.txt", f"{trap} Beira has no water.\n\nمرحبا بكم.")
    )
    for view in ("library", "incidents", "recordings/1"):
        page = visit(view)
        page.set_viewport_size({"width": 360, "height": 700})
        expect(page.locator("main")).to_contain_text(trap)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator(".said").last).to_have_css("direction", "rtl")


def test_failures_are_explained(river, visit):
    river.audio.unlink()
    expect(visit("recordings/9").get_by_role("alert")).to_contain_text("no recording 9")
    expect(visit("recordings/1").get_by_role("alert")).to_contain_text("is gone or was replaced")
