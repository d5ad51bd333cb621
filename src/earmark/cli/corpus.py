"""`corpus`."""

from argparse import Namespace

from earmark.cli.terminal import show
from earmark.lab.data.corpus import build
from earmark.lab.data.squad import read_squad, spread
from earmark.lab.data.voices import VOICES


def corpus(options: Namespace) -> None:
    paragraphs = spread(read_squad(options.file), options.paragraphs)
    voices = options.voices or VOICES
    for path in build(paragraphs, options.folder, voices, options.snr, options.recogniser):
        show(str(path))
