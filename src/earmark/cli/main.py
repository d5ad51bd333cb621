"""Running a command, and turning what goes wrong into one line and an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

from earmark.cli.parser import build
from earmark.core.errors import EarmarkError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = build()
    given = list(sys.argv[1:] if arguments is None else arguments)
    # In "--speakers talk.mp3" the file is not the option's number.
    for at, (option, following) in enumerate(pairwise(given)):
        if option == "--speakers" and not following.lstrip("-").isdecimal() and "--" not in given:
            given.append(given.pop(at))
            break
    options = parser.parse_args(given)
    if "handler" not in options:
        parser.print_help()
        return 0
    from earmark.cli.terminal import reporting, say

    module, _, function = options.handler.partition(".")
    try:
        if getattr(options, "device", None) is not None:
            from earmark.models.devices import use_device

            use_device(options.device)
        with reporting():
            status = getattr(import_module(f"earmark.cli.{module}"), function)(options)
        sys.stdout.flush()
    except EarmarkError as error:
        say(f"earmark: {error}")
        return 1
    except KeyboardInterrupt:
        say("earmark: interrupted. Finished work is kept.")
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        say(
            f"earmark: {error.filename or 'output'}: {error.strerror}. Check its name and the disk."
        )
        return 1
    return int(status or 0)


def run() -> NoReturn:
    # Transcripts are UTF-8 even where a redirected stream defaults to a code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Earmark shares out the cores itself; idle BLAS threads would only spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = main()
    sys.stderr.flush()
    # Everything is written and closed by now, and unloading the models would take half a second.
    os._exit(status)
