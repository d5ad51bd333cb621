"""How much English is given, how much of that is wrong, and the settings that decide it.

python benchmarks/translation.py DATA
python benchmarks/translation.py DATA --draft commonvoice-de 0 20

The first form reads translation-labels.jsonl: the translator's drafts of clips from Mozilla Common
Voice (CC0) and of Persian stories from Multi-CAST (Adibifar 2023, CC BY 4.0). Each is
model-labelled as "right" (a reader is not misled), "wrong" (related, but the meaning is changed
or lost) or "invented" (mostly unrelated). The second form prints more drafts to be labelled.
"""

import argparse
import json
from itertools import product
from pathlib import Path

import numpy as np

import earmark
from earmark.audio.decode import Audio
from earmark.core.sample import SAMPLE_RATE
from earmark.translation import reliability
from earmark.translation.languages import is_translated
from earmark.translation.speech import drafts

WORTH = {"right": 1, "wrong": -1, "invented": -5}
# However much wrong English that lets through, this share of people's translations must pass.
HUMAN_SHARE = 0.8
GRID = list(product(np.arange(60, 96) / 100, np.arange(9) / 10, np.arange(8, 17) / 20))


def manifest(folder):
    return list(map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines()))


def print_drafts(folder, first, last):
    """A clip's transcript is its manifest's. The stories have none, and are recognised."""
    is_listed = (folder / "manifest.jsonl").exists()
    recordings = []
    for clip in manifest(folder)[first:last] if is_listed else ():
        with Audio(path := folder / clip["audio"]) as audio:
            seconds = sum(map(len, audio.blocks())) / SAMPLE_RATE
        recordings.append((path, [earmark.Segment(clip["text"], 0, seconds, clip["language"])]))
    for path in () if is_listed else sorted(folder.glob("*.opus"))[first:last]:
        heard = earmark.transcribe(path, language="fa")
        recordings.append((path, [segment for segment in heard.segments if segment.needs_english]))
    spoken = [(path, segment) for path, segments in recordings for segment in segments]
    for (path, segment), draft in zip(spoken, drafts(recordings), strict=True):
        row = {"folder": folder.name, "audio": path.name, "language": segment.language}
        row |= {} if is_listed else {"said": segment.text}
        row |= {
            "english": draft.text,
            "likelihood": round(draft.likelihood, 3) if draft.text else 0,
        }
        print(json.dumps(row | {"label": None}, ensure_ascii=False))


def human_agreements(folder):
    """Those of every fifth XQuAD question with its English."""

    def questions(code):
        articles = json.loads((folder / f"xquad-{code}.json").read_bytes())["data"]
        return [q["question"] for a in articles for p in a["paragraphs"] for q in p["qas"]][::5]

    return np.array(
        [
            reliability.agreement(*pair)
            for code in ("de", "es", "ru", "tr", "zh")
            for pair in zip(questions(code), questions("en"), strict=True)
        ]
    )


def measure(speech, human):
    lines = Path(__file__).with_name("translation-labels.jsonl").read_text("utf-8").splitlines()
    rows = list(map(json.loads, lines))
    listed = {row["folder"] for row in rows if "said" not in row}
    texts = {clip["audio"]: clip["text"] for name in listed for clip in manifest(speech / name)}
    said = [row.get("said") or texts[row["audio"]] for row in rows]
    english, likelihood, label, language, folder = (
        np.array([row[key] for row in rows])
        for key in ("english", "likelihood", "label", "language", "folder")
    )
    agreement = np.array(list(map(reliability.agreement, said, english.tolist())))
    worth = np.array([WORTH[own] for own in label])
    fitted = np.array([not row.get("held_out") for row in rows])
    tried = np.array(list(map(is_translated, language)))

    def given(least, weight, support):
        return (agreement >= least) & (agreement + weight * likelihood >= support)

    def chosen(among):
        """Stored English has no likelihood, so the least agreement must also do by itself."""
        among = among & fitted
        return max(
            (s for s in GRID if (human >= s[0]).mean() >= HUMAN_SHARE),
            key=lambda s: worth[among & given(*s)].sum() + worth[among & given(s[0], 0, 0)].sum(),
        )

    def show(name, among, kept, part_of=fitted):
        among = among & part_of
        counts = ((among & part).sum() for part in (True, label == "right", label == "invented"))
        own = ((among & kept & part).sum() for part in (True, *(label == kind for kind in WORTH)))
        print(f"{name:32}", *(f"{count:8}" for count in (*counts, *own)))

    print("least agreement, likelihood weight, least support:", *chosen(np.full(len(rows), True)))
    shipped = given(
        reliability.LEAST_AGREEMENT, reliability.LIKELIHOOD_WEIGHT, reliability.LEAST_SUPPORT
    )
    print(" " * 32, *(f"{name:>8}" for name in ("drafts", "right", "invented", "given", *WORTH)))
    for name in dict.fromkeys(folder[fitted]):
        note = "" if tried[folder == name].all() else " (not tried)"
        show(name + note, folder == name, shipped)
    show("languages that are translated", tried, shipped)
    apart = [(language == code) & given(*chosen(language != code)) for code in set(language)]
    show("each left out of the choice", tried, np.any(apart, axis=0))
    show("from the text alone", tried, given(reliability.LEAST_AGREEMENT, 0, 0))
    show("held out", tried, shipped, ~fitted)
    show("the others, were they tried", ~tried, shipped)
    passed = (human >= reliability.LEAST_AGREEMENT).mean()
    print(f"{passed:.0%} of {len(human)} human translations pass")


parser = argparse.ArgumentParser()
parser.add_argument("data", type=Path, help="the folder that holds speech/ and qa/")
parser.add_argument("--draft", nargs=3, metavar=("FOLDER", "FIRST", "LAST"))
options = parser.parse_args()
if options.draft:
    print_drafts(options.data / "speech" / options.draft[0], *map(int, options.draft[1:]))
else:
    measure(options.data / "speech", human_agreements(options.data / "qa"))
