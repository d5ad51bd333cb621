"""Running a command, and turning what goes wrong into one line and an exit status."""

import gc
import glob
import io
import os
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import zip_longest
from typing import Annotated, NoReturn

from cyclopts import CycloptsError, Parameter

import earmark
from earmark.cli.commands import app
from earmark.cli.terminal import reporting, say
from earmark.core.environment import variable_set
from earmark.core.errors import EarmarkError
from earmark.core.files import IS_WINDOWS

# Modules and words are many objects and no garbage. Python's own choice is 700 or 2,000.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
# Other commands take words, in which * and ? mean something else.
TAKING_FILES = {
    "transcribe",
    "add",
    "listen",
    "clean",
    "incidents",
    "teach",
    "corpus",
    "eval",
    "train",
}


def main(arguments: Sequence[str] | None = None) -> int:
    given = spelt_out(sys.argv[1:] if arguments is None else arguments)
    if IS_WINDOWS and next((word for word in given if word in app), None) in TAKING_FILES:
        given = [name for argument in given for name in _matching(argument)]
    try:
        # This imports the command, and with it NumPy, whose threads would spin as they start.
        with variable_set("OPENBLAS_NUM_THREADS", "1"):
            app.parse_commands(given)
        failed = app.meta(
            given, print_error=False, exit_on_error=False, result_action="return_value"
        )
        sys.stdout.flush()
    except CycloptsError as error:
        command = " ".join(("earmark", *app.parse_commands(given)[0]))
        say(f"earmark: {str(error).rstrip()} See `{command} --help`.")
        return 2
    except EarmarkError as error:
        say(f"earmark: {error}")
        return 1
    except KeyboardInterrupt:
        say("earmark: interrupted. Finished work is kept.")
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        name = error.filename or "output"
        say(f"earmark: {name}: {error.strerror}. Check its name and the disk.")
        return 1
    except ImportError as error:
        # The parser and NumPy raise errors of their own, with the real one as the cause.
        causes = "".join(traceback.format_exception(error))
        if not (failure := re.search(r"DLL load failed while importing (\w+)", causes)):
            raise
        say(
            f"earmark: Cannot load {failure[1]}. Install the latest Microsoft Visual C++ "
            "Redistributable: https://aka.ms/vs/17/release/vc_redist.x64.exe"
        )
        return 1
    return 1 if failed else 0


def _matching(pattern: str) -> list[str]:
    """Windows' shells leave *.mp4 to the program. Square brackets there are part of a name."""
    if not re.search(r"[*?]", pattern):
        return [pattern]
    return sorted(glob.glob(os.path.expanduser(pattern).replace("[", "[[]"))) or [pattern]


@app.meta.default
def _launch(
    *arguments: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    device: Annotated[
        str | None, Parameter(help="cpu, or gpu or cuda for speech; default: EARMARK_DEVICE")
    ] = None,
) -> object:
    from threadpoolctl import threadpool_limits

    engine = nullcontext() if device is None else earmark.Engine(device=device.lower()).active()
    # Earmark shares out the cores itself; idle BLAS threads would only spin on them.
    # The limit holds for libraries that are loaded, and choosing a command has loaded numpy.
    with engine, reporting(), threadpool_limits(1, "blas"):
        return app(arguments)


def spelt_out(arguments: Sequence[str]) -> list[str]:
    """In "--speakers talk.mp3" the file is not the option's number."""
    given = list(arguments)
    for at, (argument, following) in enumerate(zip_longest(given, given[1:], fillvalue="")):
        if argument == "--":
            break
        if argument == "--speakers" and not re.fullmatch(r"[-+]?\d+([.,]\d+)?", following):
            given[at] = "--speakers=true"
    return given


def run() -> NoReturn:
    # Transcripts are UTF-8 even where a redirected stream defaults to a code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    sys.stderr.flush()
    # Everything is written and closed by now, and unloading the models would take half a second.
    os._exit(status)
