"""The commands that measure and train, and their options."""

import argparse
from pathlib import Path

from earmark.cli.options import Commands, count


def _noise(text: str) -> float | None:
    try:
        if text.lower() == "clean":
            return None
        if -60 <= (decibels := float(text.lower().removesuffix("db"))) <= 120:
            return decibels
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is neither decibels from -60 to 120 nor 'clean'")


def declare(command: Commands) -> None:
    corpus = command("corpus", "speak a SQuAD file, add noise and transcribe it", "corpus.corpus")
    corpus.add_argument("file", type=Path, metavar="SQUAD")
    corpus.add_argument("folder", type=Path, metavar="DIR")
    corpus.add_argument(
        "--snr",
        nargs="+",
        type=_noise,
        default=[None],
        metavar="DB",
        help="levels of white noise, in decibels under the speech; default: clean",
    )
    corpus.add_argument("--recogniser", choices=("earmark", "sphinx"), default="earmark")
    corpus.add_argument(
        "--voices", nargs="+", metavar="NAME", help="Piper voices, which take turns"
    )
    corpus.add_argument("--paragraphs", type=count, metavar="N", help="default: all")

    measures = command.group("eval", "measure accuracy")
    asr = measures("asr", "error rates of transcription", "evaluate.asr", "language json")
    asr.add_argument(
        "manifests", nargs="+", type=Path, metavar="MANIFEST", help="JSON lines of audio and text"
    )
    asr.add_argument(
        "--joined", action="store_true", help="join each manifest's clips into one file"
    )

    qa = measures("qa", "exact match, F1 and audio overlap of answers", "evaluate.qa", "json")
    qa.add_argument("files", nargs="+", type=Path, metavar="SQUAD", help="or what `corpus` wrote")
    qa.add_argument("--questions", type=count, metavar="N", help="default: all")
    how = qa.add_mutually_exclusive_group()
    how.add_argument(
        "--whole",
        action="store_true",
        help="ask an archive of all the paragraphs, not the right one",
    )
    how.add_argument(
        "--ablation",
        nargs=2,
        type=Path,
        metavar=("TRAIN", "DIR"),
        help="train twelve readers on the SQuAD file TRAIN, working in DIR, and compare them",
    )
    _reader_data(qa, 360)

    spoken = measures("names", "error rates of spoken questions", "evaluate.names", "json")
    spoken.add_argument("file", type=Path, metavar="SQUAD")
    spoken.add_argument("folder", type=Path, metavar="DIR", help="for the synthetic speech")
    spoken.add_argument("--questions", type=count, default=300, metavar="N", help="default: 300")

    cuts = measures("cleaner", "how well the cleaner cuts", "evaluate.cleaner", "json")
    cuts.add_argument("files", nargs="+", type=Path, metavar="LABELLED", help="or SQuAD files")
    cuts.add_argument(
        "--ignore", nargs="+", default=[], metavar="PHRASE", help="do not score these"
    )
    cuts.add_argument(
        "--ablation",
        nargs="+",
        type=Path,
        metavar="TRAIN",
        help="train the paper's rows on these too",
    )
    cuts.add_argument("--passes", type=count, default=3, metavar="N", help="default: 3")

    frames = measures("incidents", "precision of incidents", "evaluate.incidents", "json")
    frames.add_argument("file", type=Path, metavar="LABELLED")
    frames.add_argument(
        "--ablation",
        nargs="+",
        type=Path,
        metavar="TRAIN",
        help="train the paper's classifiers on these, and score them too",
    )

    parts = command.group("train", "train Earmark's own parts")

    def part(name: str, summary: str) -> argparse.ArgumentParser:
        added = parts(name, summary, f"train.{name}")
        added.add_argument("file", type=Path, metavar="SQUAD")
        added.add_argument(
            "folder", type=Path, metavar="DIR", help="for checkpoints and the result"
        )
        return added

    _reader_data(part("reader", "adapt the reader to recognition errors"), 14_000)
    _reader_data(part("reranker", "adapt the reranker to recognition errors"), 6000)
    part("questions", "count how questions are worded")
    part("tagger", "teach the multilingual name tagger").add_argument(
        "--translations", type=Path, metavar="FILE", help="JSON lines of id, language and text"
    )
    cleaner = parts("cleaner", "teach the cleaner from labelled text", "train.cleaner")
    cleaner.add_argument("files", nargs="+", type=Path, metavar="LABELLED")
    cleaner.add_argument("folder", type=Path, metavar="DIR", help="for checkpoints and the result")
    cleaner.add_argument(
        "--fluent",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="text with nothing to cut",
    )
    cleaner.add_argument(
        "--passes", type=count, metavar="N", help="default: 10, more for short text"
    )
    cleaner.add_argument("--fresh", action="store_true", help="do not start from Earmark's cleaner")
    typed = parts("incidents", "teach types and places from text", "train.incidents")
    typed.add_argument("files", nargs="+", type=Path, metavar="LABELLED")
    typed.add_argument("folder", type=Path, metavar="DIR", help="for checkpoints and the result")
    typed.add_argument("--passes", type=count, default=3, metavar="N", help="default: 3")
    sound = parts("relevance", "teach relevance from sound alone", "train.relevance")
    sound.add_argument("relevant", type=Path, metavar="RELEVANT", help="a folder of such clips")
    sound.add_argument("other", type=Path, metavar="OTHER", help="a folder of clips that are not")
    sound.add_argument("folder", type=Path, metavar="DIR", help="for the result")


def _reader_data(parser: argparse.ArgumentParser, examples: int) -> None:
    for option, default, meaning in (
        ("--examples", examples, "how many questions to train on"),
        ("--spoken", 48, "how many paragraphs Sphinx really hears"),
    ):
        parser.add_argument(
            option, type=count, default=default, metavar="N", help=f"{meaning}; default: {default}"
        )
