"""`train`."""

from argparse import Namespace
from pathlib import Path

from earmark.cli.terminal import say
from earmark.evaluation.squad import read_squad
from earmark.extras import needs
from earmark.formats.files import printable
from earmark.models.catalog import READER, RERANKER, Model

with needs("train"):
    import earmark.training.reader
    import earmark.training.reranker
    from earmark.training.examples import contests, reading_examples
    from earmark.training.renderings import Recognised


def reader(options: Namespace) -> None:
    paragraphs, path = read_squad(options.file), _adapter(READER, options)
    render = Recognised(paragraphs, options.spoken, options.folder)
    examples = reading_examples(paragraphs, options.examples, render)
    earmark.training.reader.train(examples, options.folder, path, printable(options.file.name))
    _saved(READER, path)


def reranker(options: Namespace) -> None:
    paragraphs, path = read_squad(options.file), _adapter(RERANKER, options)
    render = Recognised(paragraphs, options.spoken, options.folder)
    examples = contests(paragraphs, options.examples, render)
    earmark.training.reranker.train(examples, options.folder, path, printable(options.file.name))
    _saved(RERANKER, path)


def _adapter(model: Model, options: Namespace) -> Path:
    return Path(options.folder, f"{model.job}.safetensors")


def _saved(model: Model, path: Path) -> None:
    say(f"Saved {path}. Set {model.adapter_variable} to that file to use it.")
