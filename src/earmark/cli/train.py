"""`train`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from earmark.cleaning import labeller
from earmark.cli.terminal import say
from earmark.core.errors import InputError
from earmark.core.extras import needs
from earmark.core.files import printable, read_text
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.data.labelled import read_training_data, words_of
from earmark.lab.data.squad import read_squad
from earmark.models.catalogue import INCIDENTS, READER, RERANKER, TAGGER, TAGGER_TEACHER, Model
from earmark.recognition.decoding import question_model
from earmark.recognition.networks import parakeet

with needs("train"):
    import earmark.lab.training.cleaner
    import earmark.lab.training.incidents
    import earmark.lab.training.reader
    import earmark.lab.training.reranker
    import earmark.lab.training.tagger
    from earmark.lab.training.examples import contests, reading_examples
    from earmark.lab.training.renderings import Recognised
    from earmark.lab.training.tagger import read_translations


def reader(options: Namespace) -> None:
    paragraphs, path = read_squad(options.file), _adapter(READER, options)
    render = Recognised(paragraphs, options.spoken, options.folder)
    examples = reading_examples(paragraphs, options.examples, render)
    earmark.lab.training.reader.train(examples, options.folder, path, printable(options.file.name))
    _saved(READER.adapter_variable, path)


def reranker(options: Namespace) -> None:
    paragraphs, path = read_squad(options.file), _adapter(RERANKER, options)
    render = Recognised(paragraphs, options.spoken, options.folder)
    examples = contests(paragraphs, options.examples, render)
    earmark.lab.training.reranker.train(
        examples, options.folder, path, printable(options.file.name)
    )
    _saved(RERANKER.adapter_variable, path)


def tagger(options: Namespace) -> None:
    paragraphs, path = read_squad(options.file), _adapter(TAGGER, options)
    english = [p.text for p in paragraphs] + [q.text for p in paragraphs for q in p.questions[:1]]
    translations = read_translations(options.translations) if options.translations else {}
    files = (printable(file.name) for file in (options.file, options.translations) if file)
    credit = f"{', '.join(files)}; labelled by {TAGGER_TEACHER.source}"
    labelled = earmark.lab.training.tagger.label(english, translations)
    earmark.lab.training.tagger.train(labelled, options.folder, path, credit)
    _saved(TAGGER.adapter_variable, path)


def cleaner(options: Namespace) -> None:
    labelled = read_training_data(options.files)
    lines = (line for file in options.fluent for line in read_text(file).splitlines())
    fluent = list(filter(None, map(words_of, lines)))
    credit = ", ".join(printable(file.name) for file in [*options.files, *options.fluent])
    path = earmark.lab.training.cleaner.train(
        labelled, fluent, options.passes, options.fresh, options.folder, credit
    )
    _saved(labeller.VARIABLE, path)


def incidents(options: Namespace) -> None:
    texts = earmark.lab.training.incidents.with_places(read_sets(options.files))
    path, files = _adapter(INCIDENTS, options), (printable(file.name) for file in options.files)
    credit = f"{', '.join(files)}; further places labelled by {TAGGER_TEACHER.source}"
    earmark.lab.training.incidents.train(texts, options.passes, options.folder, path, credit)
    _saved(INCIDENTS.adapter_variable, path)


def relevance(options: Namespace) -> None:
    with needs("train"):
        from earmark.lab.training.relevance import clips_in, pooled_features, train
    marked, others = clips_in(options.relevant), clips_in(options.other)
    if both := set(marked) & set(others):
        raise InputError(f"{min(both)} is in both folders. Keep the two apart.")
    path, truth = (
        options.folder / "relevance.safetensors",
        np.repeat([True, False], [len(marked), len(others)]),
    )
    precision = train(pooled_features(marked + others), truth, path)
    say(
        f"Average precision on held-out clips: {precision:.2f}, where chance is {truth.mean():.2f}."
    )
    say(f"Saved {path}. Give that file to `earmark incidents --relevance` to use it.")


def questions(options: Namespace) -> None:
    asked = [question.text for p in read_squad(options.file) for question in p.questions]
    path = options.folder / "questions.safetensors"
    question_model.write_wording(asked, parakeet.load().tokens, path, printable(options.file.name))
    _saved(question_model.VARIABLE, path)


def _adapter(model: Model, options: Namespace) -> Path:
    return Path(options.folder, f"{model.job}.safetensors")


def _saved(variable: str, path: Path) -> None:
    say(f"Saved {path}. Set {variable} to that file to use it.")
