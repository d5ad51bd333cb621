"""Questions in the text's own language, on XQuAD: the English reader against the best sentence."""

import sys
import tempfile
from pathlib import Path

import earmark
from earmark.lab.data.squad import read_squad, spread
from earmark.questions import reader
from earmark.questions.confidence import LEAST_SCORE
from earmark.text.terms import terms


def holds(text, question):
    return " ".join(terms(question.answers[0].text)) in " ".join(terms(text))


def measure(path, folder):
    found = read_squad(path)
    for number, paragraph in enumerate(found):
        (folder / f"{number}.txt").write_text(paragraph.text, encoding="utf-8")
    asked = spread([(p.text, q) for p in found for q in p.questions], 100)
    with earmark.Archive(folder / ".archive") as archive:
        archive.add(folder)
        best = [archive.ask(q.text, top=1, abstain=False)[0] for _, q in asked]
    rights = {
        "reader's span": [holds(reader.load().read(q.text, c)[0].text, q) for c, q in asked],
        "answer": [holds(earmark.answer(q.text, c, abstain=False).text, q) for c, q in asked],
        "ask": [holds(a.text, q) for a, (_, q) in zip(best, asked, strict=True)],
        "ask with abstention": [
            holds(a.text, q) and a.score >= LEAST_SCORE
            for a, (_, q) in zip(best, asked, strict=True)
        ],
    }
    print(path.name, *(f"{name} {sum(r) / len(r):.1%}" for name, r in rights.items()), sep="  ")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(argument), Path(scratch))
