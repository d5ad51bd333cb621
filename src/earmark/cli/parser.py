"""The commands and their options. This imports nothing heavy, so that `--help` is instant."""

import argparse
from pathlib import Path
from typing import NoReturn

from earmark import __version__
from earmark.formats import WRITTEN_FORMATS
from earmark.incidents.taxonomy import LEAST_CONFIDENCE, SHORT_NAMES

MODELS_HELP = """List the models, or download and build them ahead of their first use.
For a machine with no network, run `earmark models --download` on one that has it, then copy the
folder that this command names to the same place on the other, or under its EARMARK_HOME."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"earmark: {message}. See `{self.prog} --help`.\n")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _noise(text: str) -> float | None:
    try:
        if text.lower() == "clean":
            return None
        if -60 <= (decibels := float(text.lower().removesuffix("db"))) <= 120:
            return decibels
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is neither decibels from -60 to 120 nor 'clean'")


def _shared() -> dict[str, _Parser]:
    names = (
        "archive",
        "filters",
        "json",
        "language",
        "translate",
        "format",
        "output",
        "clean",
        "query",
        "within",
        "names",
        "region",
    )
    groups = {name: _Parser(add_help=False) for name in names}
    groups["archive"].add_argument(
        "--archive",
        type=Path,
        metavar="DIR",
        help="default: EARMARK_ARCHIVE, or one in EARMARK_HOME",
    )
    for option, edge in (("--since", "first"), ("--until", "last")):
        groups["filters"].add_argument(
            option, metavar="DATE", help=f"the {edge} day, month or year to include, as 2024-03-31"
        )
    groups["filters"].add_argument("--source", help="only recordings from this source")
    groups["json"].add_argument("--json", action="store_true", help="print JSON")
    groups["language"].add_argument(
        "--language", help="a code or name; found by itself if left out"
    )
    groups["translate"].add_argument(
        "--translate", action="store_true", help="put English beside each segment"
    )
    groups["clean"].add_argument(
        "--clean", action="store_true", help="leave out fillers, repetitions and false starts"
    )
    groups["output"].add_argument(
        "-f",
        "--format",
        choices=WRITTEN_FORMATS,
        type=str.lower,
        help="default: by the output's name, or txt",
    )
    groups["format"].add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="the same as --format json",
    )
    groups["output"].add_argument(
        "-o", "--output", metavar="PATH", help="a file, or a folder; default: standard output"
    )
    groups["names"].add_argument(
        "--names",
        action="append",
        default=[],
        metavar="FILE",
        help="names to listen for: one a line, or a column of a CSV file",
    )
    groups["names"].add_argument("--names-column", metavar="HEADING", help="or its number")
    groups["region"].add_argument(
        "--region",
        action="append",
        default=[],
        help="a country or province whose places are expected",
    )
    groups["within"].add_argument(
        "--within", action="append", metavar="RECORDING", help="only this one, by id or name"
    )
    groups["query"].add_argument("--speaker", metavar="NAME", help="only what this person says")
    groups["query"].add_argument(
        "--clip", type=Path, metavar="FILE", help="save the best result's audio"
    )
    return groups


def build() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="earmark",
        description="Transcribe recordings, and answer questions with the exact seconds of audio.",
    )
    parser.add_argument("--version", action="version", version=f"earmark {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    shared = _shared()

    def command(
        name: str,
        summary: str,
        handler: str,
        options: str = "",
        under: "argparse._SubParsersAction[_Parser]" = commands,
    ) -> argparse.ArgumentParser:
        parents = [shared[option] for option in options.split()]
        added = under.add_parser(name, help=summary, description=summary, parents=parents)
        added.set_defaults(handler=handler)
        return added

    demo = command("demo", "answer a question about the built-in sample", "questions.demo", "json")
    demo.add_argument("question", nargs="?", default="Who closed the bridge?")
    demo.add_argument("--clip", type=Path, metavar="FILE", help="save the answer's audio")

    transcribe = command(
        "transcribe",
        "write out the words of audio or video",
        "transcripts.transcribe",
        "output format language names region translate clean",
    )
    transcribe.add_argument("files", nargs="+", type=Path, metavar="FILE")
    _speakers(transcribe, False)

    add = command(
        "add",
        "add recordings to an archive",
        "recordings.add",
        "archive language names region translate json",
    )
    add.add_argument(
        "paths", nargs="+", metavar="PATH", help="audio, video, transcripts or folders"
    )
    _speakers(add, True)
    add.add_argument(
        "--no-speakers", dest="speakers", action="store_false", help="do not tell them apart"
    )
    add.add_argument("--source", help="where they come from; default: their folder's name")
    add.add_argument("--date", help="as 2024-03-31; default: from their names or tags")

    command("list", "list an archive's recordings", "recordings.listing", "archive filters json")

    remove = command(
        "remove", "erase recordings from an archive", "recordings.remove", "archive json"
    )
    remove.add_argument("recordings", nargs="+", metavar="RECORDING", help="an id or name")

    redo = command(
        "redo", "hear again what was not understood", "recordings.redo", "archive language json"
    )
    redo.add_argument("recordings", nargs="*", metavar="RECORDING", help="default: all")

    export = command(
        "export",
        "write out a recording's transcript",
        "transcripts.export",
        "archive output format translate clean",
    )
    export.add_argument("recording", metavar="RECORDING", help="an id or name")

    clean = command(
        "clean",
        "remove fillers, repetitions and false starts",
        "clean.clean",
        "output language json",
    )
    clean.add_argument(
        "source", nargs="*", help="text, or a transcript or recording; default: standard input"
    )
    clean.add_argument("--show", action="store_true", help="mark the cuts instead of making them")
    clean.add_argument("--audio-out", type=Path, metavar="FILE", help="save the audio, cut too")

    querying = "archive filters within query json"
    search = command("search", "find passages by words and meaning", "questions.search", querying)
    search.add_argument(
        "query", nargs="+", help="""a phrase in double quotes is exact: '"old mill"'"""
    )
    search.add_argument("--top", type=int, default=10, metavar="N", help="default: 10")

    ask = command("ask", "answer a question with its seconds of audio", "questions.ask", querying)
    ask.add_argument("question", nargs="*")
    ask.add_argument("--audio", type=Path, metavar="FILE", help="a spoken question")
    ask.add_argument("--about", metavar="NAME", help="who or what he, she, it and they stand for")
    ask.add_argument(
        "--interactive", action="store_true", help="a dialogue, by keyboard, files or microphone"
    )
    ask.add_argument("--top", type=int, default=3, metavar="N", help="default: 3")
    ask.add_argument(
        "--no-abstain", dest="abstain", action="store_false", help="always give an answer"
    )

    names = command(
        "names",
        "list the people, organisations and places",
        "names.names",
        "archive filters within json",
    )
    names.add_argument(
        "--kind",
        choices=("person", "organisation", "place"),
        type=lambda kind: kind.lower().replace("z", "s"),
    )
    names.add_argument("--top", type=_count, metavar="N", help="default: all")
    names.add_argument("--list", action="store_true", help="show the names that add listens for")
    names.add_argument("--forget", nargs="+", metavar="NAME", help="take these off that list")

    speakers = command(
        "speakers", "list the speakers, or name them", "speakers.speakers", "archive filters json"
    )
    speakers.add_argument("recording", nargs="?", metavar="RECORDING", help="default: all")
    speakers.add_argument(
        "--name",
        nargs=2,
        action="append",
        default=[],
        metavar=("SPEAKER", "NAME"),
        help='as in --name 2 "Mara Okafor"',
    )

    incidents = command(
        "incidents",
        "report needs and incidents by type and place",
        "incidents.incidents",
        "archive filters within format language names region translate",
    )
    incidents.add_argument(
        "files", nargs="*", type=Path, metavar="PATH", help="default: the archive's recordings"
    )
    incidents.add_argument(
        "--type", action="append", default=[], help=f"only this one: {', '.join(SHORT_NAMES)}"
    )
    incidents.add_argument("--place", help="only at or inside this place")
    incidents.add_argument(
        "--min-confidence",
        type=float,
        default=LEAST_CONFIDENCE,
        metavar="P",
        help=f"default: {LEAST_CONFIDENCE}",
    )
    incidents.add_argument(
        "--places",
        action="append",
        default=[],
        metavar="FILE",
        help="your own: a CSV file with name, latitude and longitude",
    )
    incidents.add_argument(
        "--both-recognisers", action="store_true", help="hear it with Whisper too, and combine"
    )
    incidents.add_argument(
        "--relevance", type=Path, metavar="FILE", help="from `earmark train relevance`"
    )
    incidents.add_argument(
        "-f",
        "--format",
        choices=("txt", "json", "csv", "geojson", "lorelei"),
        type=str.lower,
        help="default: by the output's name, or txt",
    )
    incidents.add_argument("-o", "--output", metavar="FILE", help="default: standard output")

    teach = command("teach", "teach a language, or list those taught", "teach.teach", "names json")
    teach.add_argument("code", nargs="?", metavar="CODE", help="such as lg")
    teach.add_argument(
        "data", nargs="?", type=Path, metavar="DATA", help="speech with its text, or a taught file"
    )
    for option, what, meaning in (
        ("--text", "FILE", "any prose in the language"),
        ("--glossary", "FILE", "words or sentences beside their English"),
        ("--related", "DATA", "speech in a related language"),
    ):
        teach.add_argument(
            option, action="append", default=[], type=Path, metavar=what, help=meaning
        )
    teach.add_argument("--prompts", type=Path, metavar="TEXT", help="pick sentences to be read")
    teach.add_argument(
        "--minutes", type=_count, default=30, metavar="N", help="of reading; default: 30"
    )
    teach.add_argument("-o", "--output", type=Path, metavar="DIR", help="save each prompt there")
    teach.add_argument("--undo", action="store_true", help="go back to the last one")
    teach.add_argument("--remove", action="store_true", help="stop using it")

    models = command("models", "list the models, or prepare them", "models.listing", "json")
    models.description = MODELS_HELP
    models.add_argument("--download", nargs="*", metavar="JOB", help="prepare these, or all")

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
    corpus.add_argument("--paragraphs", type=_count, metavar="N", help="default: all")

    measures = commands.add_parser("eval", help="measure accuracy").add_subparsers(
        metavar="WHAT", required=True
    )
    asr = command("asr", "error rates of transcription", "evaluate.asr", "language json", measures)
    asr.add_argument(
        "manifests", nargs="+", type=Path, metavar="MANIFEST", help="JSON lines of audio and text"
    )
    asr.add_argument(
        "--joined", action="store_true", help="join each manifest's clips into one file"
    )

    qa = command(
        "qa", "exact match, F1 and audio overlap of answers", "evaluate.qa", "json", measures
    )
    qa.add_argument("files", nargs="+", type=Path, metavar="SQUAD", help="or what `corpus` wrote")
    qa.add_argument("--questions", type=_count, metavar="N", help="default: all")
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
    _reader_lessons(qa, 360)

    spoken = command("names", "error rates of spoken questions", "evaluate.names", "json", measures)
    spoken.add_argument("file", type=Path, metavar="SQUAD")
    spoken.add_argument("folder", type=Path, metavar="DIR", help="for the synthetic speech")
    spoken.add_argument("--questions", type=_count, default=300, metavar="N", help="default: 300")

    cuts = command("cleaner", "how well the cleaner cuts", "evaluate.cleaner", "json", measures)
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
    cuts.add_argument("--passes", type=_count, default=3, metavar="N", help="default: 3")

    frames = command("incidents", "precision of incidents", "evaluate.incidents", "json", measures)
    frames.add_argument("file", type=Path, metavar="LABELLED")
    frames.add_argument(
        "--ablation",
        nargs="+",
        type=Path,
        metavar="TRAIN",
        help="train the paper's classifiers on these, and score them too",
    )

    parts = commands.add_parser("train", help="train Earmark's own parts").add_subparsers(
        metavar="WHAT", required=True
    )

    def part(name: str, summary: str) -> argparse.ArgumentParser:
        added = command(name, summary, f"train.{name}", "", parts)
        added.add_argument("file", type=Path, metavar="SQUAD")
        added.add_argument(
            "folder", type=Path, metavar="DIR", help="for checkpoints and the result"
        )
        return added

    _reader_lessons(part("reader", "adapt the reader to recognition errors"), 14_000)
    _reader_lessons(part("reranker", "adapt the reranker to recognition errors"), 6000)
    part("questions", "count how questions are worded")
    part("tagger", "teach the multilingual name tagger").add_argument(
        "--translations", type=Path, metavar="FILE", help="JSON lines of id, language and text"
    )
    cleaner = command("cleaner", "teach the cleaner from labelled text", "train.cleaner", "", parts)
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
        "--passes", type=_count, metavar="N", help="default: 10, more for short text"
    )
    cleaner.add_argument("--fresh", action="store_true", help="do not start from Earmark's cleaner")
    typed = command("incidents", "teach types and places from text", "train.incidents", "", parts)
    typed.add_argument("files", nargs="+", type=Path, metavar="LABELLED")
    typed.add_argument("folder", type=Path, metavar="DIR", help="for checkpoints and the result")
    typed.add_argument("--passes", type=_count, default=3, metavar="N", help="default: 3")
    sound = command("relevance", "teach relevance from sound alone", "train.relevance", "", parts)
    sound.add_argument("relevant", type=Path, metavar="RELEVANT", help="a folder of such clips")
    sound.add_argument("other", type=Path, metavar="OTHER", help="a folder of clips that are not")
    sound.add_argument("folder", type=Path, metavar="DIR", help="for the result")
    return parser


def _speakers(parser: argparse.ArgumentParser, default: bool) -> None:
    parser.add_argument(
        "--speakers",
        nargs="?",
        const=True,
        default=default,
        type=_count,
        metavar="N",
        help="say who speaks; give their number if you know it",
    )


def _reader_lessons(parser: argparse.ArgumentParser, examples: int) -> None:
    for option, default, meaning in (
        ("--examples", examples, "how many questions to train on"),
        ("--spoken", 48, "how many paragraphs Sphinx really hears"),
    ):
        parser.add_argument(
            option, type=_count, default=default, metavar="N", help=f"{meaning}; default: {default}"
        )
