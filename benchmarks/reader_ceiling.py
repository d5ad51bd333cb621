"""How much of what the reader misses on recognised text could be won back.

python benchmarks/reader_ceiling.py squad2.json spoken-squad-wer23.json...

Only the questions that are in both files count. The reader's answer from the written paragraph is
carried over to the words that were recognised in its place, which is the most that a student of
that reader could learn. The best span is chosen with the truth in hand.
"""

import sys
from pathlib import Path

from earmark.core.words import split
from earmark.lab import scores
from earmark.lab.data.squad import read_squad
from earmark.lab.evaluation import qa
from earmark.lab.training.renderings import aligned
from earmark.questions import reader

LONGEST_SPAN = 12


def best(question, text):
    spans = reader.load().read(f"{question.rstrip('.?')}?", text)
    return max(spans, key=lambda span: span.margin)


def carried_over(written, span, heard):
    pairs = zip(split(written), aligned(written, heard.split()), strict=True)
    return " ".join(
        own for word, own in pairs if word.start() < span.end and span.start < word.end()
    )


def best_span(one):
    words = one.paragraph.text.split()
    wanted = [at for at, word in enumerate(words) if scores.f1(word, one.question)]
    spans = (words[a : b + 1] for a in wanted for b in wanted if 0 <= b - a < LONGEST_SPAN)
    return max((scores.f1(" ".join(span), one.question) for span in spans), default=0)


file, *spoken = map(Path, sys.argv[1:])
written = {q.text: p.text for p in read_squad(file) for q in p.questions if q.answers}
taught = {}
for path in spoken:
    asked = [one for one in qa.questions(read_squad(path), None) if one.question.text in written]
    rows = {"the reader": [], "on the written text": [], "that answer, carried over": []}
    for _, paragraph, question in asked:
        text = written[question.text]
        if question.text not in taught:
            taught[question.text] = best(question.text, text)
        span = taught[question.text]
        own = best(question.text, qa.heard(paragraph).text).text
        answers = own, span.text, carried_over(text, span, paragraph.text)
        for row, answer in zip(rows.values(), answers, strict=True):
            row.append(100 * scores.f1(answer, question))
    rows["the best span"] = [100 * best_span(one) for one in asked]
    print(f"{path.name}, F1 on {len(asked)} questions")
    for name, row in rows.items():
        print(f"  {name}: {scores.bootstrap(row, groups=[one.number for one in asked]):.1f}")
