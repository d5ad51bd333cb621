"""The commands and their options. This imports nothing heavy, so that `--help` is instant."""

import argparse
from pathlib import Path

from earmark import __version__
from earmark.archive import SETTLE_SECONDS
from earmark.cli import workshop
from earmark.cli.options import Commands, Parser, count
from earmark.incidents.taxonomy import LEAST_CONFIDENCE, SHORT_NAMES

MODELS_HELP = """List the models, or download and build them ahead of their first use.
For a machine with no network, run `earmark models --download` on one that has it, then copy the
folder that this command names to the same place on the other, or under its EARMARK_HOME."""


def build() -> argparse.ArgumentParser:
    parser = Parser(
        prog="earmark",
        description="Transcribe recordings, and answer questions with the exact seconds of audio.",
    )
    parser.add_argument("--version", action="version", version=f"earmark {__version__}")
    command = Commands(parser, "COMMAND", False)

    demo = command("demo", "answer a question about the built-in sample", "questions.demo", "json")
    demo.add_argument("question", nargs="?", default="Who closed the bridge?")
    demo.add_argument("--clip", type=Path, metavar="FILE", help="save the answer's audio")

    transcribe = command(
        "transcribe",
        "write out the words of audio or video",
        "transcripts.transcribe",
        "output format language names region translate clean device",
    )
    transcribe.add_argument("files", nargs="+", type=Path, metavar="FILE")
    _speakers(transcribe, False)

    add = command(
        "add",
        "add recordings to an archive",
        "recordings.add",
        "archive language names region translate json device",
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
    add.add_argument(
        "--watch", action="store_true", help="keep adding what comes, and report its incidents"
    )
    add.add_argument(
        "--settle",
        type=float,
        metavar="SECONDS",
        help=f"how long a watched file must stay the same; default: {SETTLE_SECONDS}",
    )
    add.add_argument("--scheduler", metavar="ADDRESS", help="recognise speech on this Dask cluster")

    command("list", "list an archive's recordings", "recordings.listing", "archive filters json")

    remove = command(
        "remove", "erase recordings from an archive", "recordings.remove", "archive json"
    )
    remove.add_argument("recordings", nargs="+", metavar="RECORDING", help="an id or name")

    redo = command(
        "redo",
        "hear again what was not understood",
        "recordings.redo",
        "archive language json device",
    )
    redo.add_argument("recordings", nargs="*", metavar="RECORDING", help="default: all")

    export = command(
        "export",
        "write out a recording's transcript",
        "transcripts.export",
        "archive output format translate clean device",
    )
    export.add_argument("recording", metavar="RECORDING", help="an id or name")

    clean = command(
        "clean",
        "remove fillers, repetitions and false starts",
        "clean.clean",
        "output language json device",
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

    ask = command(
        "ask", "answer a question with its seconds of audio", "questions.ask", f"{querying} device"
    )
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
    names.add_argument("--top", type=count, metavar="N", help="default: all")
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
        "archive filters within format language names region translate device",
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
        "--dismissed", action="store_true", help="include those dismissed on the web page"
    )
    incidents.add_argument(
        "-f",
        "--format",
        choices=("txt", "json", "csv", "geojson", "lorelei"),
        type=str.lower,
        help="default: by the output's name, or txt",
    )
    incidents.add_argument("-o", "--output", metavar="FILE", help="default: standard output")

    serve = command("serve", "open the web page and the HTTP API", "serve.serve", "archive device")
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this computer only")
    serve.add_argument("--port", type=int, default=8470, help="default: 8470; 0 takes a free one")
    serve.add_argument("--token", help="default: EARMARK_TOKEN, or a random one")
    serve.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the link"
    )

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
        "--minutes", type=count, default=30, metavar="N", help="of reading; default: 30"
    )
    teach.add_argument("-o", "--output", type=Path, metavar="DIR", help="save each prompt there")
    teach.add_argument("--undo", action="store_true", help="go back to the last one")
    teach.add_argument("--remove", action="store_true", help="stop using it")

    models = command("models", "list the models, or prepare them", "models.listing", "json device")
    models.description = MODELS_HELP
    models.add_argument("--download", nargs="*", metavar="JOB", help="prepare these, or all")

    workshop.declare(command)
    return parser


def _speakers(parser: argparse.ArgumentParser, default: bool) -> None:
    parser.add_argument(
        "--speakers",
        nargs="?",
        const=True,
        default=default,
        type=count,
        metavar="N",
        help="say who speaks; give their number if you know it",
    )
