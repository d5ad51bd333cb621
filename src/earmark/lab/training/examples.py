"""What the reader and the reranker are trained on."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from earmark.lab.data.squad import Paragraph, Question
from earmark.lab.training.renderings import Rendering, as_written
from earmark.text.terms import FUNCTION_WORDS, terms

# From a paragraph and the numbers of its answer's words.
Render = Callable[[Paragraph, list[int], random.Random], Rendering]
Article = list[tuple[Paragraph, set[str]]]

MOST_WORDS = 110
# The shares of examples that keep the reader as it was on writing, and that have no answer.
ANCHORS, UNANSWERED = 0.1, 0.1
RIVALS, RIVALS_AMONG, WRITTEN_CONTESTS = 3, 6, 0.15


@dataclass(frozen=True)
class Example:
    """With `imitate`, the target is whatever the untrained reader makes of it."""

    question: str
    text: str
    answer: tuple[int, int] | None = None
    imitate: bool = False


def _training_data(
    paragraphs: Sequence[Paragraph], count: int, chance: random.Random
) -> Iterator[tuple[Paragraph, Question, Article]]:
    """Every question once, in random order, before any comes again."""
    articles: dict[str, Article] = defaultdict(list)
    for paragraph in paragraphs:
        articles[paragraph.title].append((paragraph, set(terms(paragraph.text)) - FUNCTION_WORDS))
    asked = [(p, question, articles[p.title]) for p in paragraphs for question in p.questions]
    for done in range(0, count, len(asked)):
        yield from chance.sample(asked, min(len(asked), count - done))


def reading_examples(paragraphs: Sequence[Paragraph], count: int, render: Render) -> list[Example]:
    chance, examples = random.Random(1), []
    for paragraph, question, article in _training_data(paragraphs, count, chance):
        kind = chance.random()
        if kind < ANCHORS:
            text = _example(paragraph, question, as_written, chance).text
            examples.append(Example(_twisted(question, text, chance), text, imitate=True))
            continue
        if kind < ANCHORS + UNANSWERED and (rivals := _rivals(question, article)):
            paragraph, question = rivals[0], Question(question.text, ())
        examples.append(_example(paragraph, question, render, chance))
    return examples


def answered_examples(paragraphs: Sequence[Paragraph], count: int, render: Render) -> list[Example]:
    chance = random.Random(1)
    asked = _training_data(paragraphs, count, chance)
    examples = (_example(paragraph, question, render, chance) for paragraph, question, _ in asked)
    return [example for example in examples if example.answer]


def contests(paragraphs: Sequence[Paragraph], count: int, render: Render) -> list[list[Example]]:
    """For each question, its passage and then some that only look like it."""
    chance, found = random.Random(2), []
    for paragraph, question, article in _training_data(paragraphs, count, chance):
        rivals = _rivals(question, article)[:RIVALS_AMONG]
        style = as_written if chance.random() < WRITTEN_CONTESTS else render
        wrong = [
            (p, Question(question.text, ()))
            for p in chance.sample(rivals, min(RIVALS, len(rivals)))
        ]
        if question.answers:
            found.append(
                [_example(p, q, style, chance) for p, q in [(paragraph, question), *wrong]]
            )
    return found


def _rivals(question: Question, article: Article) -> list[Paragraph]:
    """The paragraphs that lack the answer, those that share most with the question first."""
    wanted = set(terms(question.text))
    return [
        paragraph
        for paragraph, _ in sorted(article, key=lambda entry: -len(wanted & entry[1]))
        if not any(truth.text in paragraph.text for truth in question.answers)
        and question not in paragraph.questions
    ]


def _twisted(question: Question, text: str, chance: random.Random) -> str:
    """Most often, the question with one word changed, so that it may no longer have an answer."""
    words = question.text.split()
    places = [n for n, word in enumerate(words) if n and word.lower() not in FUNCTION_WORDS]
    if not places or chance.random() < 0.25:
        return question.text
    at = chance.choice(places)
    like = [
        word.strip(".,;:()")
        for word in text.split()
        if len(word) > 3
        and (word.istitle(), word[0].isdigit()) == (words[at].istitle(), words[at][0].isdigit())
    ]
    negated = f"{chance.choice(('not', 'never'))} {words[at]}"
    words[at] = chance.choice(like) if like and chance.random() < 0.8 else negated
    return " ".join(words).rstrip("?") + "?"


def _example(
    paragraph: Paragraph, question: Question, render: Render, chance: random.Random
) -> Example:
    """Up to `MOST_WORDS` of the rendering, around the answer if any of that was heard."""
    answer = question.answers[0].words_of(paragraph.text) if question.answers else []
    rendering = render(paragraph, answer, chance)
    inside = [n for n in answer if rendering[n]]
    lowest = max(inside[-1] + 15 - MOST_WORDS, 0) if inside else 0
    highest = max(inside[0] - 15, 0) if inside else len(rendering)
    last_start = max(len(rendering) - MOST_WORDS, 0)
    first = chance.randint(min(lowest, highest, last_start), min(highest, last_start))

    def text(last: int) -> str:
        return " ".join(filter(None, rendering[first:last]))

    whole = text(max([first + MOST_WORDS, *(n + 1 for n in inside)])) or paragraph.text
    if not inside:
        return Example(question.text, whole)
    start, end = len(text(inside[0] + 1)) - len(rendering[inside[0]]), len(text(inside[-1] + 1))
    truth = question.answers[0].text
    if (at := whole.find(truth, start, end)) >= 0:
        return Example(question.text, whole, (at, at + len(truth)))
    return Example(
        question.text, whole, (start, start + max(len(whole[start:end].rstrip(".,")), 1))
    )
