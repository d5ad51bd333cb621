"""English questions about XQuAD paragraphs that eSpeak NG speaks in another language."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from peers import faster_whisper
from sacrebleu import corpus_chrf

import earmark
from earmark.audio.decode import Audio
from earmark.formats.read import from_text
from earmark.lab.data.squad import read_squad, spread
from earmark.questions.confidence import LEAST_SCORE
from earmark.teaching.manifests import Clip, join_clips


def speak(text, language, path):
    """Speak sentence by sentence, and give each one's last character, start and end."""
    clips, sentences, clock, reached = [], [], 0.0, 0
    with tempfile.TemporaryDirectory() as scratch:
        for number, sentence in enumerate(from_text(text).segments):
            clips.append(Clip(Path(scratch, f"{number}.wav"), sentence.text, language))
            command = ["espeak-ng", "-v", language, "-s", "160", "-w", clips[-1].audio]
            subprocess.run(command, input=sentence.text.encode(), check=True)
            for word in sentence.words:
                reached = text.index(word.text, reached) + len(word.text)
            with Audio(clips[-1].audio) as audio:
                sentences.append((reached, clock, clock := clock + audio.expected_seconds))
        join_clips(clips, path)
    return sentences


def lands(answer, path, truth, sentences):
    _, start, end = next(s for s in sentences if s[0] > truth.answers[0].at)
    return answer.recording.name == path.name and start <= (answer.start + answer.end) / 2 <= end


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qa", type=Path, help="the folder with xquad-*.json")
    parser.add_argument("language")
    parser.add_argument("work", type=Path, help="a folder for the audio and the archive")
    parser.add_argument("--paragraphs", type=int, default=20)
    parser.add_argument("--peers", type=Path, help="also score the translations of the first 6")
    parser.add_argument("--translate-first", action="store_true", help="not as questions need it")
    options = parser.parse_args()
    language, folder = options.language, options.work / options.language
    folder.mkdir(parents=True, exist_ok=True)
    spoken, english = (
        spread(read_squad(options.qa / f"xquad-{code}.json"), options.paragraphs)
        for code in (language, "en")
    )
    paths = [folder / f"{number}.wav" for number in range(len(spoken))]
    times = [speak(p.text, language, path) for p, path in zip(spoken, paths, strict=True)]
    landed, answered = [], []
    with earmark.Archive(folder / "archive") as archive:
        archive.add(paths, translate=options.translate_first)
        began = time.perf_counter()
        for original, asked, path, sentences in zip(spoken, english, paths, times, strict=True):
            for truth, question in zip(original.questions, asked.questions, strict=True):
                best = archive.ask(question.text, top=1, abstain=False)[0]
                landed.append(lands(best, path, truth, sentences))
                answered.append(landed[-1] and best.score >= LEAST_SCORE)
    print(
        f"{language}: {len(landed)} questions, {sum(landed) / len(landed):.1%} on the sentence, "
        f"{sum(answered) / len(landed):.1%} with abstention, "
        f"{(time.perf_counter() - began) / len(landed):.1f} s each"
    )
    if options.peers:
        systems = {
            "earmark": lambda path: " ".join(
                segment.translation or ""
                for segment in earmark.transcribe(path, translate=True).segments
            ),
            "faster-whisper-small": faster_whisper(options.peers, language, "small", "translate"),
        }
        for name, translate in systems.items():
            began, texts = time.perf_counter(), [translate(path) for path in paths[:6]]
            score = corpus_chrf(texts, [[paragraph.text for paragraph in english[:6]]]).score
            print(f"{language}: {name} chrF {score:.1f} in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
