"""From files to a trained part. Each recipe returns where it saved the part."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.core.errors import InputError
from earmark.core.extras import needs
from earmark.core.files import printable, read_text
from earmark.lab.data.conversations import read_conversations
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.data.incident_stories import SUFFIX, Stories
from earmark.lab.data.labelled import read_training_data, words_of
from earmark.lab.data.squad import read_squad
from earmark.lab.scores import Estimate, precision_by_chance
from earmark.models.catalogue import (
    INCIDENTS,
    LOCATOR,
    POINTER,
    READER,
    RERANKER,
    SHAPES,
    TAGGER,
    TAGGER_TEACHER,
    Model,
)
from earmark.recognition.decoding import question_model
from earmark.recognition.networks import parakeet

with needs("train"):
    import earmark.lab.training.cleaner
    import earmark.lab.training.incidents
    import earmark.lab.training.locator
    import earmark.lab.training.pointer
    import earmark.lab.training.reader
    import earmark.lab.training.relevance
    import earmark.lab.training.reranker
    import earmark.lab.training.shapes
    import earmark.lab.training.tagger
    from earmark.lab.training.examples import contests, reading_examples
    from earmark.lab.training.relevance import clips_in, pooled_features
    from earmark.lab.training.renderings import Recognised
    from earmark.lab.training.tagger import read_translations


def reader(file: Path, folder: Path, count: int, spoken: int) -> Path:
    paragraphs, path = read_squad(file), _adapter(READER, folder)
    render = Recognised(paragraphs, spoken, folder)
    examples = reading_examples(paragraphs, count, render)
    earmark.lab.training.reader.train(examples, folder, path, printable(file.name))
    return path


def reranker(file: Path, folder: Path, count: int, spoken: int) -> Path:
    paragraphs, path = read_squad(file), _adapter(RERANKER, folder)
    render = Recognised(paragraphs, spoken, folder)
    examples = contests(paragraphs, count, render)
    earmark.lab.training.reranker.train(examples, folder, path, printable(file.name))
    return path


def pointer(file: Path, folder: Path, count: int) -> Path:
    path = _adapter(POINTER, folder)
    examples = earmark.lab.training.pointer.examples(read_squad(file), count)
    earmark.lab.training.pointer.train(examples, folder, path, printable(file.name))
    return path


def tagger(file: Path, folder: Path, translated: Path | None) -> Path:
    paragraphs, path = read_squad(file), _adapter(TAGGER, folder)
    english = [p.text for p in paragraphs] + [q.text for p in paragraphs for q in p.questions[:1]]
    translations = read_translations(translated) if translated else {}
    files = (printable(own.name) for own in (file, translated) if own)
    credit = f"{', '.join(files)}; labelled by {TAGGER_TEACHER.source}"
    labelled = earmark.lab.training.tagger.label(english, translations)
    earmark.lab.training.tagger.train(labelled, folder, path, credit)
    return path


def cleaner(
    files: Sequence[Path],
    folder: Path,
    fluent_files: Sequence[Path],
    passes: int | None,
    fresh: bool,
) -> Path:
    labelled = read_training_data(files)
    lines = (line for file in fluent_files for line in read_text(file).splitlines())
    fluent = list(filter(None, map(words_of, lines)))
    credit = ", ".join(printable(file.name) for file in [*files, *fluent_files])
    path = earmark.lab.training.cleaner.train(labelled, fluent, passes, fresh, folder, credit)
    return path


def incidents(files: Sequence[Path], folder: Path, passes: int) -> Path:
    stories = Stories([file for file in files if file.suffix == SUFFIX])
    labelled = read_sets([file for file in files if file.suffix != SUFFIX])
    texts = earmark.lab.training.incidents.with_places(labelled)
    path, names = _adapter(INCIDENTS, folder), (printable(file.name) for file in files)
    credit = f"{', '.join(names)}; further places labelled by {TAGGER_TEACHER.source}"
    earmark.lab.training.incidents.train(texts, stories, passes, folder, path, credit)
    return path


def relevance(relevant: Path, other: Path, folder: Path) -> tuple[Path, float, Estimate]:
    """Also returns the average precision on held-out clips, and that of chance."""
    marked, others = clips_in(relevant), clips_in(other)
    if both := set(marked) & set(others):
        raise InputError(f"{min(both)} is in both folders. Keep the two apart.")
    path = folder / "relevance.safetensors"
    truth = np.repeat([True, False], [len(marked), len(others)])
    precision = earmark.lab.training.relevance.train(pooled_features(marked + others), truth, path)
    return path, precision, precision_by_chance(truth)


def questions(file: Path, folder: Path) -> Path:
    asked = [question.text for p in read_squad(file) for question in p.questions]
    path = folder / "questions.safetensors"
    question_model.write_wording(asked, parakeet.load().tokens, path, printable(file.name))
    return path


def answers(meetings_file: Path, file: Path, folder: Path) -> tuple[Path, Path]:
    """The choice of an answer's shape, and the locator."""
    meetings, paragraphs = read_conversations(meetings_file), read_squad(file)
    queries = [query for meeting in meetings for query in meeting.questions]
    if not queries or not all(query.turns for query in queries):
        raise InputError(
            f"{meetings_file} does not say which turns answer each question. Add `turns`."
        )
    credit = f"{printable(meetings_file.name)}, {printable(file.name)}"
    labelled = earmark.lab.training.shapes.examples(
        [query.text for query in queries], [q for p in paragraphs for q in p.questions]
    )
    shapes, locator = folder / SHAPES.file, folder / LOCATOR.file
    earmark.lab.training.shapes.train(labelled, shapes, f"{credit}; model-written questions")
    earmark.lab.training.locator.train(meetings, [p.text for p in paragraphs], locator, credit)
    return shapes, locator


def _adapter(model: Model, folder: Path) -> Path:
    return folder / f"{model.job}.safetensors"
